"""A judge of a server's replies by its own OpenAPI document."""

import json
import re
from dataclasses import dataclass
from datetime import timedelta

import httpx
import schemathesis
from schemathesis.core.deserialization import register_deserializer
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi import checks

CHECKS = [checks.status_code_conformance, checks.content_type_conformance, checks.response_schema_conformance]
STATUSES = {200, 201, 202, 204, 400, 403, 404, 405, 409, 413, 429}


@dataclass
class Site:
    client: httpx.AsyncClient
    document: dict
    names: dict
    """What exists, by the placeholders of tests/isolation/routes.py."""

    def __post_init__(self):
        # The checker knows `itemSchema` only for events, so the lines of the export are shown to it as one list.
        lines = self.document["paths"]["/api/export"]["get"]["responses"]["200"]["content"]["application/jsonl"]
        lines["schema"] = {"type": "array", "items": lines["itemSchema"]}
        self._refusals = set()
        self.schema = schemathesis.openapi.from_dict(self.document)

    async def send(self, method, url, params=None, body=None):
        """A stream that is fetched may never end, so only its first event is read."""
        sent = {"content": json.dumps(body), "headers": {"Content-Type": "application/json"}} if body else {}
        async with self.client.stream(method, url, params=params, **sent) as reply:
            content = b""
            async for piece in reply.aiter_bytes():
                content += piece
                if method == "GET" and "event-stream" in reply.headers["content-type"] and content.endswith(b"\n\n"):
                    break
        return httpx.Response(reply.status_code, headers=reply.headers, content=content, request=reply.request)

    def fault(self, case, reply):
        if reply.status_code not in STATUSES or re.search(r'"code": ?"(internal|store_failed)"', reply.text):
            return f"{reply.status_code} {reply.text[:300]}"
        if reply.is_error and (seen := (case.operation.label, reply.status_code)) in self._refusals:
            return None  # they all come from one function
        if reply.is_error:
            self._refusals.add(seen)
        reply.elapsed = timedelta()
        try:
            case.validate_response(reply, checks=CHECKS)
        except FailureGroup as failures:
            return "; ".join(str(failure)[:600] for failure in failures.exceptions)
        return None


register_deserializer(lambda _, reply: [json.loads(line) for line in reply.content.splitlines()], "application/jsonl")
