"""What a URL, a branch name and a Secret can reach, and where a credential may be seen."""

import asyncio
import base64
import socket
import subprocess

import psutil
import pytest

from ptolemy_operator.worker.git import remote
from scripts.cluster import eventually


@pytest.fixture
def fetching(mirrors, hosted):
    async def fetch(url, **changes):
        secret = {key: value.encode() for key, value in (hosted.secret | changes).items() if value is not None}
        return await (await mirrors.open(url, secret)).fetch("main")

    return fetch


@pytest.fixture
def other_key(tmp_path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True)
    return (tmp_path / "key").read_text(), (tmp_path / "key.pub").read_text()


@pytest.mark.parametrize(
    "url",
    [
        *("", "/srv/shop.git", "../shop", "file:///srv/shop.git", "ext::true", "--upload-pack=true", "shop"),
        *("http://127.0.0.1/shop", "git://127.0.0.1/shop", "ssh://-oProxyCommand=true/shop", "git@-oX:shop"),
        *("git@127.0.0.1:-shop", "https://127.0.0.1/a/../b", "https://127.0.0.1/a/%2e%2e/b", "https://127.0.0.1/a\n"),
        *("https://me:hunter2@127.0.0.1/shop", "https://127.0.0.1/shop?token=hunter2", "git@127.0.0.1:../shop"),
    ],
)
async def test_a_url_is_never_an_option_a_path_or_another_protocol(mirrors, fault, url):
    found = await fault(mirrors.open(url, None))
    assert found.reason == "BadURL" and "hunter2" not in found.message


@pytest.mark.parametrize("branch", ["", "--upload-pack=true", "-f", "a:b", "*", "../a", "a b", "a\n", "HEAD", "a@{1}"])
async def test_a_branch_is_never_an_option_or_a_refspec(mirrors, fault, branch):
    repository = await mirrors.open("https://git.test/shop.git", None)
    assert (await fault(repository.fetch(branch))).reason == "BadBranch"
    assert (await fault(repository.push(branch, None, None))).reason == "BadBranch"
    assert (await fault(repository.tree(branch))).reason == "BadCommit"


@pytest.mark.parametrize(
    ("listed", "url", "allowed"),
    [
        ("https://git.test/a/shop.git/", "https://git.test/a/shop.git", True),
        ("https://git.test/a/*", "https://git.test/a/shop.git", True),
        ("git@git.test:a/*", "git@git.test:a/shop.git", True),
        ("https://git.test/a/*", "https://git.test/ab/shop.git", False),
        ("https://git.test/a/shop", "https://git.test/a/shop-fork", False),
        ("https://git.test*", "https://git.test.other.test/shop", False),
        ("https://*", "https://git.test/shop", False),
        ("*", "https://git.test/shop", False),
        ("", "https://git.test/shop", False),
    ],
)
async def test_a_secret_is_only_for_the_repositories_that_it_lists(mirrors, hosted, fault, listed, url, allowed):
    opening = mirrors.open(url, hosted.credentials | {"repositories": listed.encode()})
    assert await opening if allowed else (await fault(opening)).reason == "SecretNotForRepository"


async def test_each_refusal_has_a_plain_reason(fetching, hosted, fault, other_key):
    private, public = other_key
    other_host = f"{hosted.secret['known_hosts'].split()[0]} {public}"
    moved = hosted.url.replace(hosted.name, f"moved/{hosted.name}")
    for reason, url, changes in [
        ("CredentialsRefused", hosted.url, {"token": "wrong"}),
        ("CredentialsRefused", hosted.ssh_url, {"ssh-privatekey": private}),
        ("BadSecret", hosted.ssh_url, {"ssh-privatekey": "not a key"}),
        ("BadSecret", hosted.ssh_url, {"known_hosts": None}),
        ("BadSecret", hosted.url, {"token": None}),
        ("UnknownHostKey", hosted.ssh_url, {"known_hosts": other_host}),
        ("UnknownHostKey", hosted.ssh_url, {"known_hosts": f"elsewhere {public}"}),
        ("UntrustedCertificate", hosted.url, {"ca.crt": None}),
        ("UntrustedCertificate", hosted.url, {"ca.crt": "not a certificate"}),
        ("RepositoryNotFound", f"{hosted.url}x", {}),
        ("RepositoryNotFound", f"{hosted.ssh_url}x", {}),
        ("Redirected", moved, {}),
    ]:
        found = await fault(fetching(url, repositories=url, **changes))
        assert (found.reason, found.passing) == (reason, False), found.message


async def test_a_token_that_may_only_read_cannot_push(mirrors, hosted, main, fault):
    reader = await mirrors.open(hosted.url, hosted.credentials | {"token": hosted.server.access["read_token"].encode()})
    assert await reader.fetch("main") == {"main": main}
    assert (await fault(reader.push("new", main, None))).reason == "CredentialsRefused"


async def test_a_secret_saved_on_windows_works(fetching, hosted):
    saved = {key: "\ufeff" + value.strip().replace("\n", "\r\n") for key, value in hosted.secret.items()}
    saved["token"] += "\r\n"
    assert await fetching(hosted.url, **saved) == await fetching(hosted.ssh_url, **saved) == {"main": hosted.head()}


async def test_a_warm_mirror_serves_nobody_whom_the_remote_refuses(mirrors, hosted, main, tar, fault):
    stranger = await mirrors.open(hosted.url, hosted.credentials | {"token": b"wrong"})
    for call in [
        stranger.fetch("main"),
        stranger.tree(main),
        stranger.contains(main, main),
        stranger.changed(main, main),
        stranger.export(main).__aenter__(),
        stranger.commit(main, tar({"a": b""}), "Add"),
        stranger.merge(main, main, "Merge"),
        stranger.reparent(main, [], "Copy"),
    ]:
        assert (await fault(call)).reason == "CredentialsRefused"


async def test_no_credential_is_in_an_argument_a_file_or_a_log(fetching, hosted, tmp_path, monkeypatch, caplog):
    seen, start = [], asyncio.create_subprocess_exec
    monkeypatch.setattr(
        asyncio, "create_subprocess_exec", lambda *argv, **more: seen.extend(argv) or start(*argv, **more)
    )
    caplog.set_level("DEBUG")
    assert await fetching(hosted.url) == await fetching(hosted.ssh_url)
    files = [path.read_text("latin-1") for path in tmp_path.rglob("*") if path.is_file()]
    visible, token = "".join([*seen, *files, caplog.text]), hosted.secret["token"]
    basic = base64.b64encode(f"x-access-token:{token}".encode()).decode()
    assert "fetch" in seen and not any(secret in visible for secret in (token, basic, "PRIVATE KEY"))


async def test_the_machine_s_git_configuration_is_not_read(fetching, hosted, tmp_path, monkeypatch, fault):
    (tmp_path / ".gitconfig").write_text("[http]\nsslVerify = false\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_SSL_NO_VERIFY", "1")
    assert (await fault(fetching(hosted.url, **{"ca.crt": None}))).reason == "UntrustedCertificate"


@pytest.mark.parametrize("scheme", ["https://", "ssh://git@"])
async def test_a_silent_or_closed_server_is_a_passing_fault(fetching, fault, monkeypatch, scheme):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"{scheme}127.0.0.1:{silent.getsockname()[1]}/silent.git"
        closed = await fault(fetching(url, repositories=url))
        silent.listen()
        monkeypatch.setattr(remote, "ASKING_SECONDS", 0.3)
        slow = await fault(fetching(url, repositories=url))

        def all_ended():
            return not any(url in (process.info["cmdline"] or ()) for process in psutil.process_iter(["cmdline"]))

        await asyncio.to_thread(eventually, all_ended, "git to end", 20)
    assert (closed.reason, closed.passing, slow.reason, slow.passing) == ("RemoteUnreachable", True, "GitTimeout", True)
