"""A running server as its callers see it, and the port that a new one would take."""

from typing import Any

import httpx

from ptolemy.doctor.findings import Check, Report
from ptolemy.errors import Refused

_TIMEOUT = 15
_REMEDIES = {
    "workerd": "see the server's log, and in a cluster the operator's pod",
    "brain": "`ptolemy brain status` gives the reason",
    "embedder": "run `ptolemy doctor` where the server runs",
    "postgres": "run `ptolemy doctor` where the server runs",
}


async def examine(report: Report, http: httpx.AsyncClient) -> None:
    with report.check("server") as check:
        status, body = await _get(http, "/readyz")
        if status == 503 and "error" in body:
            raise Refused(f"{_address(http)} waits for its database; run `ptolemy doctor` where the server runs")
        if body != {"status": "ok"} and not await _is_ptolemy(http):  # the Ingress does not publish /readyz
            raise Refused(f"{_address(http)} did not answer like Ptolemy (status {status}); check the URL")
        check.ok(f"{_address(http)} is ready")
        with report.check("token") as token:
            await _token(token, http)
        with report.check("health") as health:
            await _health(health, http)


async def port(report: Report, host: str, number: int) -> None:
    with report.check("port") as check:
        from ptolemy.runtime.listener import listen

        try:
            listen(host, number).close()
        except Refused:
            async with httpx.AsyncClient(base_url=f"http://127.0.0.1:{number}", trust_env=False) as http:
                if not await _is_ptolemy(http, 3):
                    raise
            check.ok(f"Ptolemy serves on it; `ptolemy doctor --url http://127.0.0.1:{number}` checks that server")
        else:
            check.ok(f"{number} is free")


async def _is_ptolemy(http: httpx.AsyncClient, seconds: float = _TIMEOUT) -> bool:
    try:
        return (await _get(http, "/health", seconds))[1].get("service") == "workerd"
    except Refused:
        return False


async def _token(check: Check, http: httpx.AsyncClient) -> None:
    status, body = await _get(http, "/api/me")
    if status == 200:
        check.ok(f"you are {body['id']} ({', '.join(body['roles'])}), in projects: {', '.join(body['projects'])}")
    elif status == 404:
        check.ok("it is accepted; this is not the api Service, which most commands need")
    elif status == 401:
        cause = "it refuses PTOLEMY_TOKEN" if "authorization" in http.headers else "PTOLEMY_TOKEN is not set"
        check.fail(f"{cause}; set that variable to the server's token, or to your own as one of its callers")
    elif isinstance(body.get("error"), dict):
        check.fail(body["error"]["message"])
    else:
        check.fail(
            f"something in front of the api Service answered with status {status}; see whether its pods are ready"
        )


async def _health(check: Check, http: httpx.AsyncClient) -> None:
    _, body = await _get(http, "/health")
    if "checks" not in body:
        check.skip("this Service's /health checks nothing; give --url the address of the health Service")
        return
    for part in body["checks"]:
        if part["status"] == "down":
            remedy = _REMEDIES.get(part["name"], "start it, or check its address in the server's settings")
            check.note("failed" if part["required"] else "warning", f"{part['name']}: {part['error']}; {remedy}")
    if up := [part["name"] for part in body["checks"] if part["status"] == "up"]:
        check.ok(f"up: {', '.join(up)}")


async def _get(http: httpx.AsyncClient, path: str, seconds: float = _TIMEOUT) -> tuple[int, dict[str, Any]]:
    try:
        response = await http.get(path, timeout=seconds)
    except httpx.ConnectError as error:
        raise Refused(
            f"cannot connect to {_address(http)} ({error}); start it or its port-forward, or check the URL"
        ) from None
    except httpx.HTTPError as error:
        raise Refused(f"no reply from {_address(http)} ({type(error).__name__}); check the URL") from None
    try:
        body = response.json()
    except ValueError:
        body = None
    return response.status_code, body if isinstance(body, dict) else {}


def _address(http: httpx.AsyncClient) -> str:
    return f"{http.base_url.scheme}://{http.base_url.netloc.decode()}"
