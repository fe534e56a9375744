"""The download Job's program, against a stand-in hub on loopback that cuts each file off halfway once."""

import random
import threading

import pytest

from ptolemy_operator.brain import fetch
from scripts import hub as stand_in

CONTENT = random.Random(0).randbytes(300_000)
SPLIT = [f"Q4 K/big-0000{n}-of-00003.gguf" for n in (1, 2, 3)]


@pytest.fixture
def hub(tmp_path, monkeypatch):
    monkeypatch.setattr(fetch, "PAUSE", 0)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "hub/Q4 K").mkdir(parents=True)
    for number, name in enumerate(["one.gguf", *SPLIT]):
        (tmp_path / "hub" / name).write_bytes(CONTENT[number:])
    with stand_in.Hub(("127.0.0.1", 0), tmp_path / "hub") as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def download(hub, tmp_path):
    def run(file="one.gguf", repo=stand_in.REPO, revision="main", token=""):
        (tmp_path / "volume").mkdir(exist_ok=True)
        fetch.fetch(f"http://127.0.0.1:{hub.server_port}", repo, file, revision, tmp_path / "volume", token)
        return tmp_path / "volume"

    return run


def test_a_cut_download_resumes_and_a_second_run_fetches_nothing(hub, download, capsys):
    download()
    assert (download() / "one.gguf").read_bytes() == CONTENT
    assert hub.downloads == [("one.gguf", 0), ("one.gguf", 150_000)]
    assert "% of " in capsys.readouterr().out


def test_any_part_of_a_split_model_brings_them_all(download):
    volume = download(SPLIT[1])
    assert [(volume / name).read_bytes() for name in SPLIT] == [CONTENT[n:] for n in (1, 2, 3)]


def test_a_later_run_resumes_but_never_joins_two_versions(hub, download):
    (blob,) = (download() / ".blobs").iterdir()
    blob.write_bytes(CONTENT[:1000])
    assert ((download() / "one.gguf").read_bytes(), hub.downloads[-1]) == (CONTENT, ("one.gguf", 1000))
    blob.write_bytes(CONTENT[:1000])
    (hub.folder / "one.gguf").write_bytes(CONTENT[::-1])
    assert ((download() / "one.gguf").read_bytes(), blob.exists()) == (CONTENT[::-1], False)


def test_damaged_bytes_are_noticed_and_fetched_again(download):
    (blob,) = (download() / ".blobs").iterdir()
    blob.write_bytes(b"junk")
    with pytest.raises(fetch.Failure, match="damaged"):
        download()
    assert (download() / "one.gguf").read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("mistake", "reason"),
    [
        ({"file": "two.gguf"}, "test/models has no file two.gguf"),
        ({"repo": "test/typo"}, "does not exist or is private"),
        ({"revision": "v9"}, "has no revision v9"),
        ({"token": "wrong"}, "is gated"),
        ({"token": "two\nlines"}, "is not a token"),
    ],
)
def test_a_failure_has_a_plain_reason(hub, download, mistake, reason):
    hub.token = "right"
    with pytest.raises(fetch.Failure, match=reason):
        download(**{"token": "right"} | mistake)


def test_a_model_too_large_for_its_volume_is_refused_before_any_download(hub, download, monkeypatch):
    usage = fetch.shutil.disk_usage(".")._replace(free=1000)
    monkeypatch.setattr(fetch.shutil, "disk_usage", lambda _: usage)
    with pytest.raises(fetch.Failure, match=r"raise model\.huggingFace\.storage"):
        download()
    assert hub.downloads == []


def test_a_hub_that_is_down_is_named(hub, download):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(fetch.Failure, match="cannot be reached"):
        download()
