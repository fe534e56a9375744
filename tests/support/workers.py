"""Worker resources, as the operator would read them."""

import uuid
from datetime import UTC, datetime

from ptolemy.resources.worker import Worker, WorkerStatus
from ptolemy.settings.workers import WorkerSettings

NAMESPACE = "team"


def new_worker(name=None, namespace=NAMESPACE, **spec):
    uid = str(uuid.uuid4())
    about = {"namespace": namespace, "uid": uid, "generation": 1, "creationTimestamp": datetime.now(UTC)}
    usual = {
        "repository": {"url": "https://git.example.com/shop.git"},
        "image": "python",
        "task": {"branch": "feature/retry"},
        "stage1": {"command": ["sh", "check.sh"]},
        "stage2": {"command": ["true"]},
    }
    return Worker.model_validate({"metadata": about | {"name": name or f"w-{uid[:8]}"}, "spec": usual | spec})


def at(worker, phase, **status):
    return worker.model_copy(update={"status": WorkerStatus(phase=phase, **status)})


def granting(*projects, brains=("default",)):
    return WorkerSettings(namespaces={NAMESPACE: {"projects": projects, "brains": brains}})


def secrets_of(*values):
    async def read(worker):
        return values

    return read
