"""Ptolemy in local mode with the real llama-server, and the official client pointed at it."""

from contextlib import asynccontextmanager
from dataclasses import dataclass

import httpx
import openai

from ptolemy.runtime.apps import local_app
from ptolemy.runtime.assembly import Runtime
from ptolemy.settings import Settings
from tests.support.serving import TOKEN, open_runtime, serving


@dataclass
class Served:
    runtime: Runtime
    http: httpx.AsyncClient
    openai: openai.AsyncOpenAI

    async def audit(self, **filters):
        return (await self.http.get("/api/audit", params=filters)).json()["events"]

    def say(self, text="The sea is", **fields):
        fields = {"model": "default", "max_tokens": 4, "temperature": 0} | fields
        return self.openai.chat.completions.create(**{"messages": [{"role": "user", "content": text}]} | fields)


@asynccontextmanager
async def serving_brain(data, llama_server, model_file, *args, brain=None, **settings):
    brain = {"model": model_file, "binary": str(llama_server), "args": ["--threads", "1", *args]} | (brain or {})
    async with (
        open_runtime(Settings(data=data, token=TOKEN, brain=brain, **settings)) as runtime,
        serving(local_app(runtime)) as http,
        openai.AsyncOpenAI(base_url=f"{http.base_url}/v1", api_key=TOKEN, max_retries=0) as client,
    ):
        yield Served(runtime, http, client)
