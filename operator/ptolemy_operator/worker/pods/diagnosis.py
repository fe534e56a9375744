"""What a work pod's status says is wrong, in words for the Worker's status."""

import re

from ptolemy_operator.cluster import Json
from ptolemy_operator.worker.pods.manifests import SERVICE
from ptolemy_operator.worker.ports import Fault

NEEDS = "a Worker's image needs sh, tar and sleep"
_NO_IMAGE = ("ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName")
_BUSY = re.compile(r"QPS exceeded|too ?many ?requests|i/o timeout|handshake timeout|: 50[0234] ", re.IGNORECASE)
_NOT_CREATED = ("CreateContainerConfigError", "CreateContainerError", "RunContainerError")


def trouble(pod: Json | None) -> Fault | None:
    if pod is None or "deletionTimestamp" in pod["metadata"]:
        return Fault("PodLost", "its pod was deleted", passing=True)
    status = pod.get("status", {})
    if status.get("reason") == "DeadlineExceeded":
        return Fault("TimedOut", "its pod outlived the sum of its timeouts")
    if status.get("phase") == "Failed" and status.get("reason"):
        return Fault("PodLost", f"its pod was stopped: {status.get('message', status['reason'])}", passing=True)
    images = {container["name"]: container["image"] for container in pod["spec"]["containers"]}
    faults = (_of_container(each, images[each["name"]]) for each in status.get("containerStatuses", []))
    return next(filter(None, faults), None)


def ready(pod: Json) -> bool:
    statuses = pod.get("status", {}).get("containerStatuses", [])
    return bool(statuses) and all(each["ready"] for each in statuses)


def late(pod: Json, limit: str) -> Fault:
    """Why it is not ready when `timeouts.start` has run out."""
    status = pod.get("status", {})
    for condition in status.get("conditions", []):
        if condition["type"] == "PodScheduled" and condition["status"] == "False":
            return Fault("Unschedulable", f"no node took its pod within {limit}: {condition.get('message', '')}")
    for each in status.get("containerStatuses", []):
        if each["name"].startswith(SERVICE) and "running" in each["state"] and not each["ready"]:
            name, hint = each["name"].removeprefix(SERVICE), "a port is probed from outside, so listen on 0.0.0.0"
            return Fault("ServiceFailed", f'the service "{name}" was not ready within {limit}; {hint}')
    return Fault("StartTimedOut", f"its pod did not start within {limit}; for a large image, raise timeouts.start")


def _of_container(status: Json, image: str) -> Fault | None:
    waiting, ended = status["state"].get("waiting", {}), status["state"].get("terminated")
    if waiting.get("reason") in _NO_IMAGE:
        why = waiting.get("message", "")
        return Fault("ImageNotPulled", f'the image "{image}" cannot be pulled: {why}', passing=bool(_BUSY.search(why)))
    if not ended and waiting.get("reason") not in _NOT_CREATED:
        return None
    state = ended or waiting
    words = state.get("message", "").strip()[-1000:] or state.get("reason", "")
    if status["name"].startswith(SERVICE):
        return Fault("ServiceFailed", f'the service "{status["name"].removeprefix(SERVICE)}" stopped: {words}')
    if state.get("reason") == "OOMKilled":
        return Fault("OutOfMemory", "it ran out of memory; raise resources.limits.memory")
    if state.get("reason") == "StartError" or state.get("exitCode") == 127:
        return Fault("ImageUnusable", f'the image "{image}" cannot be used ({NEEDS}): {words}')
    return Fault("PodLost", f"its container stopped: {words}", passing=True)
