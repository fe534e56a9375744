"""The launcher of a cluster: llama-server as a pod. The pod's name is fixed, so a Brain never has two."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from ptolemy.brain import llama
from ptolemy.brain.launcher import Launch, Server
from ptolemy.errors import Upstream
from ptolemy_operator.brain import manifests
from ptolemy_operator.cluster import Cluster, Json, Rejected

REFRESH = 10.0
"""Seconds after which the pod is read again, in case the watch has missed something."""
_STUCK = frozenset(
    "ErrImagePull ImagePullBackOff ErrImageNeverPull InvalidImageName CreateContainerConfigError "  # noqa: SIM905
    "CreateContainerError RunContainerError".split()
)


def server(pod: Json) -> Server:
    revision = pod["metadata"].get("annotations", {}).get(manifests.REVISION, "")
    status = pod.get("status", {})
    if "deletionTimestamp" in pod["metadata"]:
        return Server(revision, "stopping")
    state = _container_state(pod)
    if status.get("reason") and status.get("phase") == "Failed":  # evicted, or turned away by the kubelet
        return Server(revision, "failed", None, "CannotStart", status.get("message", status["reason"]))
    if ended := state.get("terminated"):
        if ended.get("reason") == "OOMKilled":
            return Server(revision, "failed", None, "OutOfMemory", "raise resources.limits.memory or lower --ctx-size")
        return Server(revision, "failed", None, "ServerExited", ended.get("message", ""))
    if (waiting := state.get("waiting", {})).get("reason") in _STUCK:
        return Server(revision, "failed", None, "CannotStart", waiting.get("message", waiting["reason"]))
    if address := status.get("podIP"):
        return Server(revision, "loading", f"http://{f'[{address}]' if ':' in address else address}:{manifests.PORT}")
    for condition in status.get("conditions", []):
        if condition["type"] == "PodScheduled" and condition["status"] == "False":
            return Server(revision, "pending", None, "Unschedulable", condition.get("message", ""))
    return Server(revision, "pending")


def _container_state(pod: Json) -> Json:
    statuses = pod.get("status", {}).get("containerStatuses", [])
    return next((status["state"] for status in statuses if status["name"] == manifests.CONTAINER), {})


class PodLauncher:
    def __init__(self, cluster: Cluster, brain: str) -> None:
        self.on_change: Callable[[], None] = lambda: None
        self._cluster, self._brain, self._name = cluster, brain, manifests.pod_name(brain)
        self._pod: Json | None = None
        self._fresh_until = 0.0
        self._turned_down: Server | None = None

    def changed(self) -> None:
        """An event is only a hint: the pod is read again, so a late event cannot bring an old pod back."""
        self._fresh_until = 0.0
        self.on_change()

    async def observe(self) -> Server | None:
        if self._turned_down:
            return self._turned_down
        if time.monotonic() > self._fresh_until:
            self._fresh_until = time.monotonic() + REFRESH
            try:
                pod = await self._cluster.pod(self._name)
            except Upstream:
                self._fresh_until = 0.0
                raise
            ours = pod and pod["metadata"].get("labels", {}).get(manifests.BRAIN_LABEL) == self._brain
            self._pod = pod if ours else None
        if self._pod is None:
            return None
        seen = server(self._pod)
        if seen.reason == "ServerExited" and not seen.detail:
            log = ""
            with suppress(Upstream):
                log = await self._cluster.log(self._name, llama.LOG_BYTES)
            return replace(seen, detail=llama.why_it_exited(log, _container_state(self._pod)["terminated"]["exitCode"]))
        return seen

    async def start(self, launch: Launch) -> None:
        try:
            if launch.setting["claim"] is None:
                raise Rejected(422, "there is no models volume; give the chart one, and put the model on it")
            await self._cluster.create_pod(manifests.pod(launch))
        except Rejected as error:
            self._turned_down = Server(launch.revision, "failed", None, "CannotStart", error.message)
        finally:
            self.changed()

    async def stop(self) -> None:
        if self._turned_down:
            self._turned_down = None
        elif self._pod:
            await self._cluster.delete_pod(self._name, self._pod["metadata"]["uid"])
        self.changed()
