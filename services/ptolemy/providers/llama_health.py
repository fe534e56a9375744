"""Whether a llama-server has loaded its model. Its /health needs no key, and is 503 until then."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx

from ptolemy.brain.controller import Probe


@asynccontextmanager
async def open_probe() -> AsyncIterator[Probe]:
    # Only plain HTTP is spoken here, so no certificates are loaded.
    async with httpx.AsyncClient(timeout=0.5, trust_env=False, verify=False, headers={"Connection": "close"}) as client:

        async def loaded(url: str) -> bool:
            try:
                return (await client.get(f"{url}/health")).status_code == httpx.codes.OK
            except httpx.HTTPError:
                return False

        yield loaded
