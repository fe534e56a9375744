"""The part that runs in a pod and holds the clock. It reads its orders from stdin, and prints each round as JSON.

It is sent there as source, so it imports nothing of this repository.
"""

import json
import os
import random
import socket
import ssl
import statistics
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import httpx

ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
POLL = 0.01
PATIENCE = 120
SETTLE = 0.3
WARM_PAIRS = 15
PORT = 8080


def until(check: Callable[[], object], pause: float) -> None:
    deadline = time.monotonic() + PATIENCE
    while not check():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {PATIENCE} s")
        time.sleep(pause)


def address(line: str) -> str | None:
    event = json.loads(line)
    if event["type"] == "ERROR":
        raise RuntimeError(f"the watch failed: {event['object']['message']}")
    return str(event["object"]["status"].get("podIP", "")) or None


def loaded(host: str) -> bool:
    with suppress(OSError), closing(HTTPConnection(host, PORT, timeout=0.1)) as connection:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    return False


class Driver:
    def __init__(self, orders: dict[str, Any]) -> None:
        self._orders, self._name = orders, orders["name"]
        self._rag = socket.gethostbyname("ptolemy-rag")
        self._service = socket.gethostbyname(f"{self._name}-scaled")
        self._api = httpx.Client(
            base_url=f"https://{os.environ['KUBERNETES_SERVICE_HOST']}:{os.environ['KUBERNETES_SERVICE_PORT']}",
            headers={"Authorization": f"Bearer {(ACCOUNT / 'token').read_text()}"},
            verify=ssl.create_default_context(cafile=ACCOUNT / "ca.crt"),
            timeout=PATIENCE,
        )
        self._space = f"namespaces/{(ACCOUNT / 'namespace').read_text()}"
        self._pods = f"/api/v1/{self._space}/pods"
        self._beat = time.monotonic()
        threading.Thread(target=self._follow_kubelet, daemon=True).start()

    def await_phase(self, phase: float) -> None:
        """Sleep until this far into the kubelet's next second, since that alone moves a start by up to a second."""
        time.sleep(SETTLE)
        time.sleep((self._beat + phase - time.monotonic()) % 1)

    def first_token(self, host: str, port: int, key: str) -> float:
        """The clock's reading when it came. Every side gets this request, on a new connection."""
        messages = [{"role": "user", "content": "Say hello."}]
        body = {"model": self._name, "messages": messages, "max_tokens": 1, "temperature": 0, "stream": True}
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json", "Connection": "close"}
        with closing(HTTPConnection(host, port, timeout=PATIENCE)) as connection:
            connection.request("POST", "/v1/chat/completions", json.dumps(body).encode(), headers)
            reply = connection.getresponse()
            for line in reply:
                if line.startswith(b"data: {") and json.loads(line[6:])["choices"][0]["delta"].get("content"):
                    now = time.perf_counter()
                    reply.read()
                    return now
        raise RuntimeError(f"{host} gave no token (HTTP {reply.status})")

    def proxied(self) -> float:
        started = time.perf_counter()
        return self.first_token(self._rag, 8090, self._orders["token"]) - started

    def direct(self, host: str) -> float:
        started = time.perf_counter()
        return self.first_token(host, PORT, self._orders["key"]) - started

    def ptolemy(self) -> dict[str, float]:
        woke = self.proxied()
        host = self._api.get(f"{self._pods}/brain-{self._name}").json()["status"]["podIP"]
        proxied, direct = [], []
        for _ in range(WARM_PAIRS):
            time.sleep(POLL)
            proxied.append(self.proxied())
            time.sleep(POLL)
            direct.append(self.direct(host))
        return {"ptolemy": woke, "proxied": statistics.median(proxied), "direct": statistics.median(direct)}

    def floor(self) -> dict[str, float]:
        name = f"{self._name}-bare"
        only = {"watch": "true", "resourceVersion": "0", "fieldSelector": f"metadata.name={name}"}
        with self._api.stream("GET", self._pods, params=only) as watch:
            started = time.perf_counter()
            pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": self._orders["pod"]}
            self._api.post(self._pods, json=pod).raise_for_status()
            host = next(filter(None, map(address, watch.raise_for_status().iter_lines())))
        until(lambda: loaded(host), POLL)
        seconds = self.first_token(host, PORT, self._orders["key"]) - started
        self._api.delete(f"{self._pods}/{name}").raise_for_status()
        return {"floor": seconds}

    def deployment(self) -> dict[str, float]:
        started = time.perf_counter()
        self._scale(1)
        until(lambda: loaded(self._service), POLL)
        seconds = self.first_token(self._service, PORT, self._orders["key"]) - started
        self._scale(0)
        return {"deployment": seconds}

    def is_cold(self) -> bool:
        names = [pod["metadata"]["name"] for pod in self._api.get(self._pods).json()["items"]]
        return not any(name.startswith((f"brain-{self._name}", f"{self._name}-")) for name in names)

    def _follow_kubelet(self) -> None:
        """It reports a new pod's address on a beat."""
        seen = set()
        with self._api.stream("GET", self._pods, params={"watch": "true"}) as watch:
            for line in watch.raise_for_status().iter_lines():
                if address(line) and (uid := json.loads(line)["object"]["metadata"]["uid"]) not in seen:
                    self._beat = time.monotonic()
                    seen.add(uid)

    def _scale(self, replicas: int) -> None:
        self._api.patch(
            f"/apis/apps/v1/{self._space}/deployments/{self._name}-scaled/scale",
            content=json.dumps({"spec": {"replicas": replicas}}),
            headers={"Content-Type": "application/merge-patch+json"},
        ).raise_for_status()


def main() -> None:
    orders = json.load(sys.stdin)
    driver, rounds, offset = Driver(orders), orders["rounds"], random.random()
    sides = [driver.ptolemy, driver.floor, driver.deployment]
    for number, step in enumerate(random.sample(range(rounds), rounds)):
        seconds: dict[str, float] = {}
        for side in sides[number % 3 :] + sides[: number % 3]:
            until(driver.is_cold, 0.2)
            driver.await_phase((step + offset) / rounds)
            seconds |= side()
        print(json.dumps(seconds | {"load": os.getloadavg()[0]}), flush=True)


if __name__ == "__main__":
    main()
