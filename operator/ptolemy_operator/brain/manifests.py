"""A Brain's pod. It is bare, with no init container and no Service, because each would slow every wake."""

import re
from typing import Any

from ptolemy.brain import llama
from ptolemy.brain.controller import Plan
from ptolemy.brain.launcher import Launch
from ptolemy.resources.brain import Brain
from ptolemy.resources.schema import API_VERSION, GROUP
from ptolemy.settings.duration import seconds
from ptolemy.settings.operator import OperatorSettings

BRAIN_LABEL = f"{GROUP}/brain"
REVISION = f"{GROUP}/revision"
CONTAINER = "llama-server"
PORT = 8080
GPU = "nvidia.com/gpu"
_MODELS = "/models"


def pod_name(brain: str) -> str:
    return f"brain-{brain}"


def reference(brain: Brain) -> dict[str, Any]:
    return {"apiVersion": API_VERSION, "kind": "Brain", "name": brain.metadata.name, "uid": brain.metadata.uid}


def plan(brain: Brain, settings: OperatorSettings) -> Plan:
    """`idleTTL` and `suspend` stay outside the launch, so that editing them does not replace the pod."""
    spec = brain.spec.manifest()
    setting = {
        "owner": reference(brain),
        "claim": settings.models_claim,
        "secret": settings.key_secret,
        "gpus": brain.spec.gpus,
        "resources": spec.get("resources", {}),
        "placement": {key: spec[key] for key in ("nodeSelector", "tolerations", "runtimeClassName") if key in spec},
    }
    image = settings.cuda_image if brain.spec.gpus else settings.cpu_image
    launch = Launch(
        brain.spec.image or image,
        _MODELS,
        brain.spec.model.path,
        tuple(brain.spec.args),
        setting,
        image=brain.spec.image,
        binary=brain.spec.binary,
        uid=brain.metadata.uid,
    )
    return Plan(launch, seconds(brain.spec.idle_ttl), brain.spec.suspend, brain.metadata.generation)


def pod(launch: Launch) -> dict[str, Any]:
    """Made from the launch alone, so nothing runs that the guard has not seen."""
    owner, placement = launch.setting["owner"], launch.setting["placement"]
    gpu_nodes = [{"key": GPU, "operator": "Exists", "effect": "NoSchedule"}] if launch.setting["gpus"] else []
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {
            "name": pod_name(owner["name"]),
            "labels": {
                "app.kubernetes.io/name": "ptolemy",
                "app.kubernetes.io/component": "brain",
                BRAIN_LABEL: owner["name"],
            },
            "annotations": {REVISION: launch.revision},
            "ownerReferences": [owner | {"controller": True}],
        },
        "spec": {
            **placement,
            "tolerations": placement.get("tolerations", []) + gpu_nodes,
            "restartPolicy": "Never",
            "terminationGracePeriodSeconds": 2,
            "automountServiceAccountToken": False,
            "enableServiceLinks": False,
            "securityContext": {
                "runAsNonRoot": True,
                "runAsUser": 65532,
                "runAsGroup": 65532,
                "seccompProfile": {"type": "RuntimeDefault"},
            },
            "containers": [_container(launch)],
            "volumes": [
                {"name": "models", "persistentVolumeClaim": {"claimName": launch.setting["claim"], "readOnly": True}},
                {"name": "tmp", "emptyDir": {}},
            ],
        },
    }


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
        **({"command": [launch.binary.replace("$", "$$")]} if launch.binary else {}),
        # The kubelet would put the key in place of `$(LLAMA_API_KEY)`; `$$` is its way to write a dollar sign.
        "args": [argument.replace("$", "$$") for argument in arguments],
        "env": [{"name": llama.KEY_VARIABLE, "valueFrom": key}, {"name": "HOME", "value": "/tmp"}],
        "ports": [{"name": "http", "containerPort": PORT}],
        "resources": resources | {"limits": limits},
        "readinessProbe": {"httpGet": {"path": "/health", "port": PORT}, "periodSeconds": 5, "timeoutSeconds": 5},
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
        "volumeMounts": [
            {"name": "models", "mountPath": launch.folder, "readOnly": True},
            {"name": "tmp", "mountPath": "/tmp"},
        ],
    }


def _bytes(quantity: str) -> int:
    amount, prefix, binary = re.findall("([0-9.]+)([mkKMGT]?)(i?)", quantity)[0]
    power = {"m": -1, "": 0, "k": 1, "K": 1, "M": 2, "G": 3, "T": 4}[prefix]
    return int(float(amount) * (1024 if binary else 1000) ** power)
