"""The watch of the Workers, against an API server that goes silent, fails, or cuts a watch short."""

import asyncio
import json

import pytest
import yaml
from aiohttp import web
from aiohttp.test_utils import TestServer as Server

from ptolemy_operator import cluster as clusters
from ptolemy_operator.worker.resources import WorkerResources
from tests.operator.test_work_pods import worker


def event(kind, name):
    return json.dumps({"type": kind, "object": worker(name=name).manifest()}).encode() + b"\n"


@pytest.mark.parametrize("mishap", ["silence", "failure", "half an event", "too old"])
async def test_what_a_broken_watch_missed_is_seen_afterwards(mishap, monkeypatch, tmp_path):
    present, seen = ["old"], asyncio.Queue()

    async def workers(request):
        if "watch" not in request.query:
            items = [worker(name=name).manifest() for name in present]
            return web.json_response({"items": items, "metadata": {"resourceVersion": "1"}})
        if present == ["new"]:
            return web.Response(body=event("DELETED", "new"))
        present[:] = ["new"]
        if mishap == "silence":
            await asyncio.Event().wait()
        bodies = {"half an event": event("ADDED", "new")[:50], "too old": b'{"type": "ERROR", "object": {}}\n'}
        return web.Response(body=bodies.get(mishap), status=503 if mishap == "failure" else 200)

    app = web.Application()
    app.router.add_get("/apis/ptolemy.dev/v1alpha1/namespaces/team/workers", workers)
    async with Server(app, host="127.0.0.1") as server:
        config = {
            "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test"}}],
            "clusters": [{"name": "test", "cluster": {"server": f"http://127.0.0.1:{server.port}"}}],
        }
        (tmp_path / "config").write_text(yaml.safe_dump(config))
        load = clusters.config.load_kube_config
        monkeypatch.setattr(clusters.config, "load_kube_config", lambda: load(str(tmp_path / "config")))
        monkeypatch.setattr(clusters, "in_a_pod", lambda: False)
        monkeypatch.setattr(clusters, "WATCH", 0.4)
        async with clusters.open_cluster("release") as cluster:
            calls = lambda each: seen.put_nowait(f"saw {each.uid}"), lambda uid: seen.put_nowait(f"lost {uid}")
            following = asyncio.create_task(WorkerResources(cluster).follow("team", *calls))
            changes = []
            async with asyncio.timeout(60):
                while "lost new" not in changes:
                    changes.append(await seen.get())
            following.cancel()
    assert list(dict.fromkeys(changes)) == ["saw old", "lost old", "saw new", "lost new"]
