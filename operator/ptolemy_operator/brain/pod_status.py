"""What a pod's status says of the program in it."""

from ptolemy.brain.launcher import Server
from ptolemy_operator.brain import manifests
from ptolemy_operator.cluster import Json

_STUCK = frozenset(
    "ErrImagePull ImagePullBackOff ErrImageNeverPull InvalidImageName CreateContainerConfigError "  # noqa: SIM905
    "CreateContainerError RunContainerError".split()
)


def server(pod: Json, container: str = manifests.CONTAINER) -> Server:
    revision = pod["metadata"].get("annotations", {}).get(manifests.REVISION, "")
    status = pod.get("status", {})
    if "deletionTimestamp" in pod["metadata"]:
        return Server(revision, "stopping")
    state = container_state(pod, container)
    if status.get("reason") and status.get("phase") == "Failed":  # evicted, or turned away by the kubelet
        return Server(revision, "failed", None, "CannotStart", status.get("message", status["reason"]))
    if ended := state.get("terminated"):
        advice = "raise resources.limits.memory or lower --ctx-size"
        if ended.get("reason") == "OOMKilled":
            return Server(revision, "failed", None, "OutOfMemory", advice)
        if ended.get("exitCode") == 137:  # not every runtime learns why the kernel killed it
            return Server(revision, "failed", None, "OutOfMemory", f"unless someone killed it on the node, {advice}")
        return Server(revision, "failed", None, "ServerExited", ended.get("message", ""))
    if (waiting := state.get("waiting", {})).get("reason") in _STUCK:
        return Server(revision, "failed", None, "CannotStart", waiting.get("message", waiting["reason"]))
    if address := status.get("podIP"):
        return Server(revision, "loading", f"http://{f'[{address}]' if ':' in address else address}:{manifests.PORT}")
    for condition in status.get("conditions", []):
        if condition["type"] == "PodScheduled" and condition["status"] == "False":
            return Server(revision, "pending", None, "Unschedulable", condition.get("message", ""))
    return Server(revision, "pending")


def container_state(pod: Json, container: str = manifests.CONTAINER) -> Json:
    statuses = pod.get("status", {}).get("containerStatuses", [])
    return next((status["state"] for status in statuses if status["name"] == container), {})
