"""The Worker resources: following them, and writing their status.

kopf would watch every kind in every namespace, and so need rights to Brains here and to Workers in the release's.
"""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress

from ptolemy.errors import Upstream
from ptolemy.resources.worker import Phase, Worker, WorkerStatus
from ptolemy_operator.cluster import Cluster, Json, Rejected
from ptolemy_operator.worker.pods.manifests import reference
from ptolemy_operator.worker.ports import Fault

log = logging.getLogger(__name__)


class WorkerResources:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._phases: dict[str, Phase | None] = {}

    async def follow(self, namespace: str, observe: Callable[[Worker], None], forget: Callable[[str], None]) -> None:
        """Each watch is short and starts from a fresh list, so a lost or silent one misses nothing for long."""
        cluster, known = self._cluster.within(namespace), set[str]()

        def drop(uid: str) -> None:
            if uid in known:
                known.remove(uid)
                self._phases.pop(uid, None)
                forget(uid)

        def see(resource: Json, deleted: bool = False) -> None:
            worker = Worker.model_validate(resource)
            if deleted or worker.metadata.deletion_timestamp:
                return drop(worker.uid)
            known.add(worker.uid)
            self._phases.setdefault(worker.uid, worker.status.phase)
            return observe(worker)

        while True:
            try:
                listed = await cluster.listing("workers")
                for uid in known - {each["metadata"]["uid"] for each in listed["items"]}:
                    drop(uid)
                for resource in listed["items"]:
                    see(resource)
                async for event in cluster.changes("workers", listed["metadata"]["resourceVersion"]):
                    see(event["object"], event["type"] == "DELETED")
            except Upstream as error:
                log.warning("cannot follow the Workers in %s: %s", namespace, error.message)
            await asyncio.sleep(1)

    async def set_status(self, worker: Worker, status: WorkerStatus) -> None:
        """It is no error if the Worker has gone, or another has its name."""
        cluster = self._cluster.within(worker.namespace)
        try:
            try:
                await cluster.replace_status("workers", worker.name, worker.uid, status.manifest())
            except Rejected:
                if any(each["metadata"]["uid"] == worker.uid for each in await cluster.resources("workers")):
                    raise
                return
        except Upstream as error:
            raise Fault("ClusterUnreachable", error.message, passing=True) from None
        if status.phase and self._phases.get(worker.uid, status.phase) != status.phase:
            self._phases[worker.uid] = status.phase
            log.info("Worker %s/%s is %s: %s", worker.namespace, worker.name, status.phase, status.reason)
            kind = "Warning" if status.phase is Phase.FAILED else "Normal"
            with suppress(Upstream):
                subject = reference(worker) | {"namespace": worker.namespace}
                await cluster.event(subject, kind, status.phase.value, status.message or "")
