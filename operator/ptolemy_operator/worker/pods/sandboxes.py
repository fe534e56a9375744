"""`Sandboxes` on Kubernetes: starts work pods, and sees them gone.

A pod's removal, unless forced, waits for its node's word that the containers have ended. The rule that two Stage 2 runs
never overlap rests on that, so a removal is forced only when the pod is known to be idle.
"""

import asyncio
import logging
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial

from ptolemy.errors import Upstream
from ptolemy.resources.worker import Worker
from ptolemy.settings.workers import WorkerSettings
from ptolemy_operator.cluster import Cluster, Json, Rejected
from ptolemy_operator.worker.pods import bounds, diagnosis, manifests
from ptolemy_operator.worker.pods.sandbox import PodSandbox
from ptolemy_operator.worker.ports import Fault

log = logging.getLogger(__name__)

_REMOVAL = 60  # seconds


class PodSandboxes:
    def __init__(self, cluster: Cluster, settings: WorkerSettings) -> None:
        self._cluster, self._settings = cluster, settings

    async def credentials(self, worker: Worker) -> Mapping[str, bytes] | None:
        with _as_faults():
            await self._check(worker)
            return await bounds.git_credentials(worker, self._secrets(worker))

    async def secret_values(self, worker: Worker) -> set[str]:
        with _as_faults():
            return await bounds.secret_values(worker, self._secrets(worker))

    @asynccontextmanager
    async def open(
        self, worker: Worker, purpose: manifests.Purpose, lock: str | None = None
    ) -> AsyncIterator[PodSandbox]:
        cluster = self._cluster.within(worker.namespace)
        manifest = manifests.pod(worker, purpose, lock, secrets.token_hex(4))
        sandbox = PodSandbox(cluster, manifest, self._settings.max_tree_bytes)
        alone = not manifests.stage(worker, purpose).services
        with _as_faults():
            await self._check(worker)  # again, since a Secret may have changed
            if lock is not None:
                for other in map(self._cluster.within, self._settings.namespaces):
                    await _remove(other, partial(other.get, "pods", sandbox.name))
        started = False
        try:
            with _as_faults():
                await cluster.create("pods", manifest)
                await _start(sandbox, worker, eager=alone and lock is not None)
            started = True
            yield sandbox
        finally:
            closing = asyncio.create_task(_close(cluster, sandbox, idle=started and alone))
            try:
                await asyncio.shield(closing)
            finally:
                await asyncio.wait([closing])

    async def sweep(self, worker: Worker) -> None:
        cluster = self._cluster.within(worker.namespace)

        async def any_left() -> Json | None:
            return next(iter(await cluster.select("pods", f"{manifests.UID_LABEL}={worker.uid}")), None)

        await _remove(cluster, any_left)

    async def _check(self, worker: Worker) -> None:
        bounds.check_grants(worker, self._settings)
        await bounds.check_variables(worker, self._secrets(worker))

    def _secrets(self, worker: Worker) -> bounds.ReadSecret:
        return partial(self._cluster.within(worker.namespace).get, "secrets")


async def _start(sandbox: PodSandbox, worker: Worker, *, eager: bool) -> None:
    """A container takes commands up to a second before its status says so, which `eager` saves by knocking."""
    began, pod = time.monotonic(), {}
    while (waited := time.monotonic() - began) < worker.spec.timeouts.seconds("start"):
        await asyncio.sleep(min(max(0.1 if eager else 0.25, waited / 20), 3))
        with suppress(Upstream):
            found = await sandbox.pod()
            if fault := diagnosis.trouble(found):
                raise fault
            pod = found or {}
            if diagnosis.ready(pod) or (eager and waited < 10 and "nodeName" in pod["spec"]):
                return await sandbox.prepare()
    raise diagnosis.late(pod, worker.spec.timeouts.start)


async def _close(cluster: Cluster, sandbox: PodSandbox, *, idle: bool) -> None:
    try:
        await _remove(cluster, sandbox.pod, force=idle and await sandbox.silence())
    except Fault as fault:  # its deadline ends it, and a lock's next holder waits for that
        log.warning("cannot remove the pod %s: %s", sandbox.name, fault.message)


async def _remove(cluster: Cluster, find: Callable[[], Awaitable[Json | None]], *, force: bool = False) -> None:
    """Delete what `find` finds, until it finds nothing."""
    began, problem = time.monotonic(), ""
    while (waited := time.monotonic() - began) < _REMOVAL:
        try:
            if (pod := await find()) is None:
                return
            name, uid = pod["metadata"]["name"], pod["metadata"]["uid"]
            problem = f'the pod "{name}" has not ended; check its node'
            if force:
                await cluster.delete("pods", name, preconditions={"uid": uid}, gracePeriodSeconds=0)
                return
            if "deletionTimestamp" not in pod["metadata"]:
                await cluster.delete_pod(name, uid)
        except Upstream as error:
            problem = error.message
        await asyncio.sleep(min(max(0.2, waited / 10), 2))
    raise Fault("PodRemains", problem, passing=True)


@contextmanager
def _as_faults() -> Iterator[None]:
    try:
        yield
    except Rejected as error:
        lasting = error.http_status in (400, 422)  # a quota, or a name in use, may clear
        raise Fault("PodRefused", f"Kubernetes refused: {error.message}", passing=not lasting) from None
    except Upstream as error:
        raise Fault("ClusterUnreachable", error.message, passing=True) from None
