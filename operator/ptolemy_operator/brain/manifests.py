"""A Brain's pod. It is bare, with no init container and no Service, because each would slow every wake."""

import hashlib
import re
from typing import Any, NamedTuple

from ptolemy.brain import llama
from ptolemy.brain.controller import Plan
from ptolemy.brain.launcher import Launch
from ptolemy.resources.brain import Brain
from ptolemy.resources.schema import API_VERSION, GROUP
from ptolemy.settings.duration import seconds
from ptolemy.settings.operator import OperatorSettings
from ptolemy_operator.brain import fetch

BRAIN_LABEL = f"{GROUP}/brain"
REVISION = f"{GROUP}/revision"
CONTAINER = "llama-server"
PORT = 8080
GPU = "nvidia.com/gpu"
COMPONENT = "app.kubernetes.io/component"
CONFINED = {"allowPrivilegeEscalation": False, "readOnlyRootFilesystem": True, "capabilities": {"drop": ["ALL"]}}
POD_SECURITY = {
    "runAsNonRoot": True,
    "runAsUser": 65532,
    "runAsGroup": 65532,
    "fsGroup": 65532,
    "fsGroupChangePolicy": "OnRootMismatch",
    "seccompProfile": {"type": "RuntimeDefault"},
}
_MODELS, _CACHE = "/models", "/cache"
_LARGEST_CACHE = 4 << 30  # the driver's own limit


class Cache(NamedTuple):
    claim: str
    size: str


def pod_name(brain: str) -> str:
    return f"brain-{brain}"


def reference(brain: Brain) -> dict[str, Any]:
    return {"apiVersion": API_VERSION, "kind": "Brain", "name": brain.metadata.name, "uid": brain.metadata.uid}


def plan(brain: Brain, settings: OperatorSettings) -> Plan:
    """`idleTTL` and `suspend` stay outside the launch, so that editing them does not replace the pod."""
    spec = brain.spec.manifest()
    model, claim = brain.spec.model.path or "", settings.models_claim
    if source := brain.spec.model.hugging_face:
        content = repr((brain.metadata.uid, source.repo, source.file, source.revision, source.storage))
        model = fetch.parts(source.file)[0]
        claim = f"{pod_name(brain.metadata.name)}-model-{hashlib.sha256(content.encode()).hexdigest()[:12]}"
    setting = {
        "owner": reference(brain),
        "claim": claim,
        "download": spec["model"].get("huggingFace"),
        "secret": settings.key_secret,
        "gpus": brain.spec.gpus,
        "resources": spec.get("resources", {}),
        "placement": {key: spec[key] for key in ("nodeSelector", "tolerations", "runtimeClassName") if key in spec},
    }
    image = settings.cuda_image if brain.spec.gpus else settings.cpu_image
    launch = Launch(
        brain.spec.image or image,
        _MODELS,
        model,
        tuple(brain.spec.args),
        setting,
        image=brain.spec.image,
        binary=brain.spec.binary,
        uid=brain.metadata.uid,
    )
    return Plan(launch, seconds(brain.spec.idle_ttl), brain.spec.suspend, brain.metadata.generation)


def metadata(launch: Launch, name: str, component: str) -> dict[str, Any]:
    """Of anything that belongs to a Brain, and goes with it."""
    owner = launch.setting["owner"]
    return {
        "name": name,
        "labels": {"app.kubernetes.io/name": "ptolemy", COMPONENT: component, BRAIN_LABEL: owner["name"]},
        "annotations": {REVISION: launch.revision},
        "ownerReferences": [owner | {"controller": True}],
    }


def claim(launch: Launch, name: str, component: str, size: str, storage_class: str | None) -> dict[str, Any]:
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}}
    return {
        "apiVersion": "v1",
        "kind": "PersistentVolumeClaim",
        "metadata": metadata(launch, name, component),
        "spec": spec | ({"storageClassName": storage_class} if storage_class else {}),
    }


def pod_basics(launch: Launch) -> dict[str, Any]:
    placement = launch.setting["placement"]
    gpu_nodes = [{"key": GPU, "operator": "Exists", "effect": "NoSchedule"}] if launch.setting["gpus"] else []
    return {
        **placement,
        "tolerations": placement.get("tolerations", []) + gpu_nodes,
        "restartPolicy": "Never",
        "terminationGracePeriodSeconds": 2,
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,
        "securityContext": POD_SECURITY,
    }


def pod(launch: Launch, cache: Cache | None = None) -> dict[str, Any]:
    """Made from the launch alone, the cache aside, so nothing runs that the guard has not seen."""
    container = _container(launch)
    volumes = [
        {"name": "models", "persistentVolumeClaim": {"claimName": launch.setting["claim"], "readOnly": True}},
        {"name": "tmp", "emptyDir": {}},
    ]
    if cache:
        room = min(_bytes(cache.size) * 3 // 4, _LARGEST_CACHE)
        volumes.append({"name": "cache", "persistentVolumeClaim": {"claimName": cache.claim}})
        container["volumeMounts"].append({"name": "cache", "mountPath": _CACHE})
        container["env"] += [
            {"name": "CUDA_CACHE_PATH", "value": f"{_CACHE}/cuda"},
            {"name": "CUDA_CACHE_MAXSIZE", "value": str(room)},
        ]
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": metadata(launch, pod_name(launch.setting["owner"]["name"]), "brain"),
        "spec": pod_basics(launch) | {"containers": [container], "volumes": volumes},
    }


def literal(argument: str) -> str:
    """The kubelet would put the key in place of `$(LLAMA_API_KEY)`; `$$` is its way to write a dollar sign."""
    return argument.replace("$", "$$")


def _container(launch: Launch) -> dict[str, Any]:
    resources, gpus = launch.setting["resources"], launch.setting["gpus"]
    limits = resources.get("limits", {}) | ({GPU: gpus} if gpus else {})
    memory = _bytes(str(limits["memory"])) if "memory" in limits else None
    arguments = llama.arguments(launch, launch.setting["owner"]["name"], "0.0.0.0", PORT, memory)
    key = {"secretKeyRef": {"name": launch.setting["secret"], "key": "brain-api-key"}}
    return {
        "name": CONTAINER,
        "image": launch.program,
        "imagePullPolicy": "IfNotPresent",
        **({"command": [literal(launch.binary)]} if launch.binary else {}),
        "args": list(map(literal, arguments)),
        "env": [{"name": llama.KEY_VARIABLE, "valueFrom": key}, {"name": "HOME", "value": "/tmp"}],
        "ports": [{"name": "http", "containerPort": PORT}],
        "resources": resources | {"limits": limits},
        "readinessProbe": {"httpGet": {"path": "/health", "port": PORT}, "periodSeconds": 5, "timeoutSeconds": 5},
        "securityContext": CONFINED,
        "volumeMounts": [
            {"name": "models", "mountPath": launch.folder, "readOnly": True},
            {"name": "tmp", "mountPath": "/tmp"},
        ],
    }


def _bytes(quantity: str) -> int:
    amount, prefix, binary = re.findall("([0-9.]+)([mkKMGT]?)(i?)", quantity)[0]
    power = {"m": -1, "": 0, "k": 1, "K": 1, "M": 2, "G": 3, "T": 4}[prefix]
    return int(float(amount) * (1024 if binary else 1000) ** power)
