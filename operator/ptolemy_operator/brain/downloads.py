"""A model from Hugging Face: a volume of the Brain's own, filled once by a Job and then marked as complete.

To the lifecycle the Job is a server that is pending, so it is guarded, stopped and retried like any other.
"""

import time
from contextlib import suppress

from ptolemy.brain.launcher import Launch, Server
from ptolemy.errors import Upstream
from ptolemy.resources.schema import GROUP
from ptolemy.settings.operator import OperatorSettings
from ptolemy_operator.brain import fetch, manifests, pod_status
from ptolemy_operator.cluster import CLAIMS, JOBS, Cluster, Json, Rejected

COMPLETE = f"{GROUP}/complete"
CONTAINER = "download"
EVERY = 1.0


def job_name(brain: str, uid: str) -> str:
    return f"brain-{brain[:38]}-{uid[:8]}-download"


def job(launch: Launch, settings: OperatorSettings) -> Json:
    """It is placed like the Brain's pod, so that the volume is made where that pod can reach it."""
    owner, source = launch.setting["owner"], launch.setting["download"]
    arguments = (settings.hub_endpoint, source["repo"], source["file"], source["revision"], launch.folder)
    # The key is fixed, and no Secret of the chart has it, so a Brain cannot have those sent to the hub.
    token = {"secretKeyRef": {"name": source.get("tokenSecret"), "key": fetch.TOKEN_VARIABLE}}
    container = {
        "name": CONTAINER,
        "image": settings.image,
        "imagePullPolicy": "IfNotPresent",
        "command": ["python", "-m", fetch.__name__],
        "args": list(map(manifests.literal, arguments)),
        "env": [{"name": fetch.TOKEN_VARIABLE, "valueFrom": token}] if "tokenSecret" in source else [],
        "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}, "limits": {"memory": "512Mi"}},
        "securityContext": manifests.CONFINED,
        "volumeMounts": [{"name": "models", "mountPath": launch.folder}],
    }
    pod = manifests.pod_basics(launch) | {
        "imagePullSecrets": [{"name": name} for name in settings.pull_secrets],
        "containers": [container],
        "volumes": [{"name": "models", "persistentVolumeClaim": {"claimName": launch.setting["claim"]}}],
    }
    metadata = manifests.metadata(launch, job_name(owner["name"], owner["uid"]), "download")
    template = {"metadata": {"labels": metadata["labels"]}, "spec": pod}
    spec = {"backoffLimit": 0, "template": template}
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": spec}


class Downloads:
    def __init__(self, cluster: Cluster, settings: OperatorSettings, brain: str, uid: str) -> None:
        self._cluster, self._settings, self._brain, self._name = cluster, settings, brain, job_name(brain, uid)
        self._seen: Server | None = None
        self._next_look: float | None = 0.0
        """None once it is known that there is no Job."""

    async def ensure(self, launch: Launch) -> bool:
        """Whether the model is there. If not, its download has now begun."""
        if not (source := launch.setting["download"]):
            return True
        claim = await self._cluster.get(CLAIMS, launch.setting["claim"])
        if claim is None:
            size, kind = source["storage"], self._settings.download_class
            await self._cluster.create(CLAIMS, manifests.claim(launch, launch.setting["claim"], "model", size, kind))
        elif "deletionTimestamp" in claim["metadata"]:
            raise Rejected(409, "the model's volume is still being deleted")
        elif COMPLETE in claim["metadata"].get("annotations", {}):
            return True
        self._next_look = 0.0
        await self._cluster.create(JOBS, job(launch, self._settings))
        return False

    async def observe(self) -> Server | None:
        if self._next_look is not None and time.monotonic() >= self._next_look:
            self._seen = await self._look()
            self._next_look = time.monotonic() + EVERY if self._seen else None
        return self._seen

    async def stop(self) -> None:
        if self._seen:
            await self._cluster.delete(JOBS, self._name, propagationPolicy="Foreground")
            self._next_look = 0.0

    async def _look(self) -> Server | None:
        if (found := await self._cluster.get(JOBS, self._name)) is None:
            return None
        revision = found["metadata"]["annotations"][manifests.REVISION]
        if "deletionTimestamp" in found["metadata"]:
            return Server(revision, "stopping")
        pods = await self._cluster.select("pods", f"batch.kubernetes.io/controller-uid={found['metadata']['uid']}")
        # The container's status says that it has ended a second or two before the pod's and the Job's do.
        ended = pod_status.container_state(pods[0], CONTAINER).get("terminated", {}) if pods else {}
        if found["status"].get("succeeded") or ended.get("exitCode") == 0:
            await self._keep(found["spec"]["template"]["spec"]["volumes"][0]["persistentVolumeClaim"]["claimName"])
            await self._cluster.delete(JOBS, self._name, propagationPolicy="Background")
            return None
        seen = pod_status.server(pods[0], CONTAINER) if pods else Server(revision, "pending")
        detail = seen.detail
        if seen.stage == "loading" or seen.reason == "ServerExited":
            with suppress(Upstream):
                detail = (await self._cluster.last_line(pods[0]["metadata"]["name"])).strip()[:500]
        if seen.stage == "failed" or found["status"].get("failed"):
            detail = "it ran out of memory" if seen.reason == "OutOfMemory" else detail
            return Server(revision, "failed", None, "DownloadFailed", detail or "its pod was removed")
        return Server(revision, "pending", None, "Downloading", detail)

    async def _keep(self, claim: str) -> None:
        """The Brain's earlier models go only now, so that a mistyped edit costs no download."""
        await self._cluster.annotate(CLAIMS, claim, {COMPLETE: "true"})
        models = f"{manifests.BRAIN_LABEL}={self._brain},{manifests.COMPONENT}=model"
        for other in await self._cluster.select(CLAIMS, models):
            if other["metadata"]["name"] != claim:
                await self._cluster.delete(CLAIMS, other["metadata"]["name"])
