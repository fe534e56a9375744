"""Brains among pods, the scheduler and the operator, in a few long scenarios, since each pod costs seconds."""

import json
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby, pairwise

import pytest

from scripts.cluster import RAG, RELEASE, ROOT, client_pod, eventually
from scripts.tools import MODEL

pytestmark = pytest.mark.cluster

# Two callers for each Brain ask without a pause, until the answers have changed hands often enough.
BUSY = """
import json, sys, threading, time, httpx
url, token = json.load(sys.stdin)
answers, end = [], time.monotonic() + 120
def ask(name):
    body = {"model": name, "messages": [{"role": "user", "content": "Hello"}], "max_tokens": 4}
    with httpx.Client(headers={"Authorization": f"Bearer {token}"}, timeout=120, verify=False) as client:
        while sum(a[0] != b[0] for a, b in zip(answers, answers[1:])) < 3 and time.monotonic() < end:
            answers.append((name, client.post(url, json=body).status_code, time.monotonic()))
callers = [threading.Thread(target=ask, args=[name]) for name in ("default", "other") * 2]
[caller.start() for caller in callers], [caller.join() for caller in callers]
json.dump(answers, sys.stdout)
"""


def ask(cluster, name="default", **fields):
    body = {"model": name, "messages": [{"role": "user", "content": "Count upwards."}], "max_tokens": 2} | fields
    return cluster.http("POST", f"{RAG}/v1/chat/completions", body)


def status(cluster, name="default"):
    return cluster.get("brain", name)["status"]


def reaches(cluster, reason, name="default"):
    def reached():
        seen = cluster.get("brain", name)
        current = seen["status"]["observedGeneration"] == seen["metadata"]["generation"]
        return current and seen["status"].get("reason") == reason and seen["status"]["message"]

    return eventually(reached, f"Brain {name} to be {reason}")


def pod_uid(cluster):
    return cluster.kubectl("get", "pod", "brain-default", "--ignore-not-found", "-o=jsonpath={.metadata.uid}")


@pytest.fixture
def with_cache(cluster, brain):
    """Apply a Brain whose cache claim has this in its spec."""

    def apply(name, claim, **spec):
        brain(name, suspend=True, **spec)
        uid = cluster.get("brain", name)["metadata"]["uid"]
        owner = {"apiVersion": "ptolemy.dev/v1alpha1", "kind": "Brain", "name": name, "uid": uid}
        metadata = {"name": f"brain-{name}-cache-{uid[:8]}", "ownerReferences": [owner]}
        claim = claim | {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
        cluster.apply({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": claim})
        brain(name, suspend=False, **spec)

    return apply


def test_brains_share_one_gpu_and_keep_their_kernel_caches_or_go_without(cluster, brain, with_cache):
    brain(idleTTL="never")
    reaches(cluster, "Loaded")
    remember = ("exec", "brain-default", "--", "sh", "-c")
    cluster.kubectl(*remember, 'mkdir "$CUDA_CACHE_PATH" && echo kernels >"$CUDA_CACHE_PATH/index"')

    with_cache("elsewhere", {"selector": {"matchLabels": {"volume": "none"}}}, nodeSelector={"pool": "none"})
    brain("large", gpus=2)
    assert "selector" in reaches(cluster, "Unschedulable", "elsewhere")
    assert "Insufficient nvidia.com/gpu" in reaches(cluster, "Unschedulable", "large")
    assert "CUDA_CACHE_PATH" not in cluster.kubectl("get", "pod", "brain-elsewhere", "-o=json")
    holder = pod_uid(cluster)
    assert (ask(cluster).status, pod_uid(cluster)) == (200, holder)

    with_cache("other", {"storageClassName": "never-provided"}, idleTTL="never")
    reaches(cluster, "Loaded", "other")
    cluster.wait("brain/default", "condition=Hibernated")
    assert status(cluster)["reason"] == "GaveWay"

    request = [f"{RAG}/v1/chat/completions", cluster.secret(RELEASE)["token"]]
    answers = json.loads(cluster.python(BUSY, json.dumps(request)))
    assert {code for _, code, _ in answers} == {200}
    turns = [list(turn) for _, turn in groupby(answers, lambda answer: answer[0])]
    assert len(turns) >= 4
    for before, turn in pairwise(turns[:3]):  # on a busy machine, the first two answers can outlast the 3 s turn
        assert len(turn) > 2 or turn[-1][2] - before[-1][2] > 3

    assert ask(cluster).status == 200
    assert pod_uid(cluster) != holder
    assert cluster.kubectl(*remember, 'cat "$CUDA_CACHE_PATH/index"') == "kernels\n"

    cluster.kubectl("delete", "brains", "--all")
    eventually(lambda: not cluster.get("pods,pvc", "-l", "ptolemy.dev/brain")["items"], "pods and caches to go")


def test_a_brain_outlives_an_edit_a_deleted_pod_bad_specs_and_its_operator(cluster, brain):
    brain()
    reaches(cluster, "Loaded")
    first = pod_uid(cluster)
    with ThreadPoolExecutor() as pool:
        long = pool.submit(ask, cluster, max_tokens=100, logit_bias={"0": -100, "2": -100})
        eventually(lambda: "processing task" in cluster.kubectl("logs", "brain-default"), "the generation to begin")
        brain(args=["--ctx-size", "2048"])
        assert (long.result().status, long.result().json()["usage"]["completion_tokens"]) == (200, 100)
    reaches(cluster, "Loaded")
    second = pod_uid(cluster)
    cluster.kubectl("delete", "pod", "brain-default", "--wait=false")
    assert ask(cluster).status == 200
    assert len({first, second, pod_uid(cluster)}) == 3

    brain(resources={"limits": {"memory": "48Mi"}})
    assert "raise resources.limits.memory" in reaches(cluster, "OutOfMemory")
    brain(model={"path": "absent.gguf"})
    assert "absent.gguf" in reaches(cluster, "ServerExited")
    assert ask(cluster).json()["error"]["code"] == "brain_unavailable"

    brain()
    reaches(cluster, "Loaded")
    cluster.kubectl("scale", "deployment/ptolemy-operator", "--replicas=0")
    cluster.kubectl("delete", "pod", "-l", "app.kubernetes.io/component=operator", "--ignore-not-found")
    try:
        assert ask(cluster).status == 200
        brain(idleTTL="1s")
    finally:
        cluster.kubectl("scale", "deployment/ptolemy-operator", "--replicas=1")
    cluster.wait("brain/default", "condition=Hibernated")
    assert not pod_uid(cluster)


@pytest.fixture
def hub(cluster):
    pod = client_pod("{repository}:{tag}".format(**cluster.images["image"]))
    pod["metadata"] = named = {"name": "hub", "labels": {"app": "hub"}}
    pod["spec"]["volumes"] = [{"name": "models", "persistentVolumeClaim": {"claimName": "models", "readOnly": True}}]
    pod["spec"]["containers"][0] |= {
        "command": ["python", "-c", (ROOT / "scripts/hub.py").read_text(), "/models", "8000", "hf_test"],
        "volumeMounts": [{"name": "models", "mountPath": "/models"}],
    }
    ports = {"selector": named["labels"], "ports": [{"port": 8000}]}
    cluster.apply(
        pod,
        {"apiVersion": "v1", "kind": "Service", "metadata": named, "spec": ports},
        {"apiVersion": "v1", "kind": "Secret", "metadata": named, "stringData": {"HF_TOKEN": "hf_test\n"}},
    )
    cluster.wait("pod/hub", "condition=Ready")
    yield
    cluster.kubectl("delete", "pod,service,secret", "hub")


def test_a_model_is_downloaded_once_though_the_connection_breaks(cluster, hub, brain):
    source = {"repo": "test/models", "file": MODEL.name}
    brain(model={"huggingFace": source}, gpus=0)
    eventually(lambda: "is gated" in status(cluster).get("message", ""), "the reason of the failure")

    brain(model={"huggingFace": source | {"tokenSecret": "hub"}}, gpus=0, idleTTL="1s")
    eventually(lambda: "% of " in status(cluster)["message"], "the progress")
    cluster.http("GET", "http://hub:8000/cut", token="")
    cluster.wait("brain/default", "condition=Hibernated")
    assert ask(cluster).status == 200
    assert cluster.kubectl("logs", "hub").splitlines() == [f"{MODEL.name} {n}" for n in (0, MODEL.stat().st_size // 2)]
    assert cluster.get("jobs", "-l", "ptolemy.dev/brain")["items"] == []
    assert MODEL.name in cluster.kubectl("get", "brains")
