"""Workers as the API server would deliver them."""

import uuid
from datetime import UTC, datetime

from ptolemy.resources.worker import Worker

NOW = datetime(2030, 1, 1, tzinfo=UTC)


def worker(name="one", *, namespace="work", status=None, **spec):
    usual = {
        "repository": {"url": "https://git.example.com/shop.git"},
        "image": "tools",
        "task": {"command": ["true"]},
        "stage1": {"command": ["true"]},
        "stage2": {"command": ["true"]},
    }
    metadata = {"name": name, "namespace": namespace, "uid": str(uuid.uuid4()), "generation": 1}
    body = {"metadata": metadata | {"creationTimestamp": NOW}, "spec": usual | spec, "status": status or {}}
    return Worker.model_validate(body)
