"""Installations to move between: the real API over an empty database, a cheap embedder and a model that lists facts."""

import hashlib
import io
import json
import re
from collections import Counter
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

import httpx

from ptolemy.cli.client import Client
from ptolemy.cli.in_process import InProcess
from ptolemy.runtime.apps import local_app
from ptolemy.runtime.assembly import Runtime, assemble
from ptolemy.runtime.embedder import load_embedder
from ptolemy.transfer import files
from ptolemy.transfer.reading import Reader
from tests.retrieval.embedders import BagOfWords
from tests.support.scripted_models import ScriptedModels
from tests.support.serving import TOKEN, open_runtime


class Extractor(ScriptedModels):
    """Lists each `X listens on port N.` of the turn."""

    async def stream(self, prompt):
        labels = {"perspective": "factual", "fact_predicate": "listens_on"}
        said = re.finditer(r"(\w+) listens on port \d+\.", prompt.data)
        yield json.dumps({"facts": [{"content": each[0], "fact_subject": each[1], **labels} for each in said]})


@dataclass
class Site:
    runtime: Runtime
    http: httpx.AsyncClient

    async def export(self, project=None):
        file = io.BytesIO()
        await files.save(Client(self.http, "").download("/api/export", project=project), file, lambda _: None)
        return file.getvalue()

    async def take(self, data, project=None, advance=lambda _: None):
        reader = Reader(io.BytesIO(data), "memory.jsonl")
        reader.check()
        return await files.send(Client(self.http, ""), reader, project, advance)

    async def post(self, path, **body):
        reply = await self.http.post(f"/api/{path}", json=body)
        assert reply.is_success, reply.text
        return reply.json() if reply.content else None


def connected(runtime):
    transport, headers = InProcess(local_app(runtime)), {"Authorization": f"Bearer {TOKEN}"}
    return httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1", headers=headers)


@asynccontextmanager
async def open_site(settings):
    cheap = BagOfWords(load_embedder(settings.embedder))
    async with open_runtime(settings) as real, assemble(settings, real.seams, cheap) as runtime:
        runtime = replace(runtime, capture=replace(runtime.capture, models=Extractor()))
        async with connected(runtime) as http:
            yield Site(runtime, http)


def parsed(data):
    return [json.loads(line) for line in data.splitlines()]


def framed(header, *records):
    """A file as docs/export.md describes it."""
    body = "".join(json.dumps(line) + "\n" for line in (header, *records)).encode()
    end = {"kind": "end", "counts": Counter(r["kind"] for r in records), "sha256": hashlib.sha256(body).hexdigest()}
    return body + json.dumps(end).encode() + b"\n"


def moved_to(data, project):
    """The same records in another project, under ids of their own."""
    prefix = hashlib.sha256(project.encode()).hexdigest()[:8].encode()
    header, *records, _ = parsed(re.sub(rb"[0-9a-f]{8}(?=-[0-9a-f]{4}-7)", prefix, data))
    return framed(header, *(record | {"project": project} for record in records))
