"""/brain in local mode, and the commands on top of it."""

import sys

import httpx
import psutil
import pytest

from scripts.cluster import eventually
from tests.cli.program import Program, beside
from tests.support.approvers import ANA

SMALL = ["-c", "512", "-t", "1"]


def servers():
    return [child.pid for child in psutil.Process().children() if child.name() == "llama-server"]


async def approve(client, reply):
    assert (reply.status_code, reply.json()["status"]) == (202, "needs_confirmation"), reply.text
    path = f"/api/approvals/{reply.json()['pending_id']}/approve"
    assert (await client.post(path)).status_code == 403
    assert (await client.post(path, headers={"Ptolemy-Approver": ANA})).status_code == 200


@pytest.fixture
def brain(llama_server, model_file):
    return {"models_dir": model_file.parent, "binary": str(llama_server)}


async def test_control_is_off_without_a_model_or_a_models_folder(local):
    async with local() as client:
        for reply in [await client.get("/brain/status"), await client.post("/brain/load", json={"gguf": "a.gguf"})]:
            assert (reply.status_code, reply.json()["error"]["code"]) == (404, "brain_control_off")


async def test_what_cannot_be_loaded_is_refused_and_asks_nobody(local, brain, model_file):
    async with local(**brain) as client:
        for body, status in [
            ({"gguf": "absent.gguf"}, 400),
            ({"gguf": "a" * 900 + "/b.gguf"}, 400),
            ({"binary": "no-such-server"}, 400),
            ({"port": 80}, 400),
            ({"gguf": "../a.gguf"}, 403),
            ({"args": ["--log_file", "x"]}, 403),
        ]:
            assert (await client.post("/brain/load", json={"gguf": model_file.name} | body)).status_code == status
        for verb in ("resume", "hibernate", "stop"):
            assert (await client.post(f"/brain/{verb}")).status_code == 409
        assert (await client.get("/api/approvals")).json() == []

        elsewhere = httpx.ASGITransport(client.app, client=("192.0.2.1", 1))  # in this process; nothing is sent
        async with httpx.AsyncClient(transport=elsewhere, base_url="http://127.0.0.1") as remote:
            assert (await remote.get("/brain/status")).status_code == 403


@pytest.mark.llama
async def test_a_model_is_loaded_hibernated_resumed_and_stopped(local, brain, model_file):
    spec = {"gguf": model_file.name, "args": [*SMALL, "--no-perf"]}
    async with local(**brain) as client:
        assert model_file.name in [file["gguf"] for file in (await client.get("/brain/models")).json()]
        await approve(client, await client.post("/brain/load", json=spec))
        assert not servers()
    async with local(**brain) as client:
        assert (await client.post("/brain/load", json=spec)).status_code == 200
        assert (await client.post("/brain/resume")).json()["phase"] == "Ready"
        [running] = servers()
        other = await client.post("/brain/load", json=spec | {"args": SMALL})
        assert (await client.post("/brain/load", json=spec | {"args": ["--tools", "all"]})).status_code == 403
        assert (other.status_code, servers()) == (202, [running])

        assert ((await client.post("/brain/hibernate")).json()["phase"], servers()) == ("Hibernated", [])
        assert (await client.post("/brain/resume")).json()["phase"] == "Ready"

        await approve(client, other)
        await client.post("/brain/load", json=spec | {"args": SMALL})
        assert (await client.post("/brain/resume")).json()["phase"] == "Ready"
        assert [psutil.Process(pid).cmdline()[-4:] for pid in servers()] == [SMALL]

        await approve(client, await client.post("/brain/stop"))
        assert ((await client.post("/brain/stop")).json()["phase"], servers()) == (None, [])
        assert (await client.post("/brain/resume")).status_code == 409
        for again in (spec, spec | {"args": SMALL}):
            assert (await client.post("/brain/load", json=again)).status_code == 202


@pytest.mark.llama
@pytest.mark.slow
def test_a_person_approves_an_unknown_flag_from_the_command_line(tmp_path, llama_server, model_file):
    ptolemy = Program(beside(sys.executable), tmp_path)
    (ptolemy.data / "approvers").mkdir(parents=True)
    (ptolemy.data / "approvers" / "ana").write_text(ANA)
    brain = {"PTOLEMY_BRAIN_BINARY": str(llama_server), "PTOLEMY_BRAIN_ARGS": '["-c", "512", "--no-perf"]'}
    with ptolemy.serve("--model", model_file, **brain) as server:
        ptolemy.env["PTOLEMY_URL"] = server.url
        status = ptolemy.run("brain", "status").stdout
        assert "AwaitingApproval" in status and not server.llama_servers()
        listed = ptolemy.run("approvals").stdout
        pending = listed.split()[0]
        assert pending in status and '["-c", "512", "--no-perf"]' in listed
        assert "PTOLEMY_APPROVER_TOKEN" in ptolemy.error("approve", pending, code=4)
        assert "approved by ana" in ptolemy.run("approve", pending, PTOLEMY_APPROVER_TOKEN=ANA).stdout
        eventually(lambda: server.http.get("/brain/status").json()["phase"] != "AwaitingApproval", "the approval")
        assert ptolemy.json("brain", "resume")["phase"] == "Ready"
        held = ptolemy.run("brain", "load", model_file.name, "--", "-c", "256")
        assert held.returncode == 5 and "ptolemy approve" in held.stdout
