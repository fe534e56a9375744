"""What a work pod is made of and may reach, without a cluster."""

import base64
import json
import subprocess
import sys
import tempfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ptolemy.resources.worker import Worker
from ptolemy.settings.workers import WorkerSettings
from ptolemy_operator.worker.pods import bounds, diagnosis, manifests, sandbox
from ptolemy_operator.worker.pods.sandbox import command_line
from ptolemy_operator.worker.pods.transcript import PASSED_ON, TAIL, Transcript
from ptolemy_operator.worker.ports import Fault

GRANTS = WorkerSettings(namespaces={"team": {"projects": ["shop"], "brains": ["small"]}, "bare": {}})
LABELLED = {"labels": {bounds.ACCESS_LABEL: "true"}}
SECRETS = {
    "open": {"metadata": LABELLED, "data": {"key": base64.b64encode(b"sesame").decode()}},
    "empty": {"metadata": LABELLED},
    "closed": {"metadata": {"labels": {bounds.ACCESS_LABEL: "yes"}}, "data": {"key": "eA=="}},
    "git": {"metadata": LABELLED, "data": {"repositories": "eA==", "key": "eA=="}},
    "token": {"metadata": LABELLED, "type": "kubernetes.io/service-account-token", "data": {"key": "eA=="}},
}


async def read(name):
    return SECRETS.get(name)


def worker(namespace="team", name="retry", **spec):
    metadata = {"name": name, "namespace": namespace, "uid": name, "generation": 1}
    usual = {"repository": {"url": "https://git/shop"}, "image": "python", "task": {"branch": "retry"}}
    spec = usual | {"stage1": {"command": ["true"]}, "stage2": {"command": ["true"]}} | spec
    return Worker.model_validate({"metadata": metadata | {"creationTimestamp": 0}, "spec": spec})


def from_secret(name):
    return [{"name": name.upper(), "valueFrom": {"secretKeyRef": {"name": name, "key": "key"}}}]


def asking(brain):
    return {"prompt": {"text": "Fix it.", "brainRef": {"name": brain}}}


@pytest.mark.parametrize(
    ("refused", "words"),
    [
        (worker("ptolemy"), "not one of the chart's workerNamespaces"),
        (worker(project="payroll"), 'the project "payroll" is not granted'),
        (worker("bare", project="shop"), 'the project "shop" is not granted'),
        (worker(task=asking("large")), 'the Brain "large" is not granted'),
    ],
)
def test_a_worker_reaches_only_what_its_namespace_is_granted(refused, words):
    bounds.check_grants(worker(project="shop", task=asking("small")), GRANTS)
    with pytest.raises(Fault, match=words):
        bounds.check_grants(refused, GRANTS)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("closed", "needs the label"),
        ("git", "is a git Secret"),
        ("token", "is a service account token"),
        ("empty", "has no key"),
        ("absent", "there is no Secret"),
    ],
)
async def test_a_secret_is_refused_wherever_a_variable_can_stand(name, words):
    env = from_secret("open") + from_secret(name)
    stages = [{"env": env}, {"services": [{"name": "db", "image": "db", "env": env}]}]
    places = [{"env": env}] + [{key: {"command": ["x"]} | stage} for key in ("stage1", "stage2") for stage in stages]
    for place in places:
        with pytest.raises(Fault, match=words):
            await bounds.check_variables(worker(**place), read)
        assert await bounds.secret_values(worker(**place), read) == {"sesame"}


def test_stage_2s_secrets_and_the_git_secret_stay_out_of_the_other_pods():
    repository = {"url": "https://git/shop", "secretRef": {"name": "shop-git"}}
    subject = worker(repository=repository, stage2={"command": ["x"], "env": from_secret("production")})
    pods = {each: json.dumps(manifests.pod(subject, each, None, "0")) for each in ("task", "stage1", "stage2")}
    assert [each for each, pod in pods.items() if "production" in pod] == ["stage2"]
    assert not any("shop-git" in pod for pod in pods.values())


def test_the_kubelet_expands_nothing_in_a_services_command_or_probe():
    command = ["sh", "-c", "test $$ -gt $(nproc)"]
    service = {"name": "db", "image": "db", "command": command, "probe": {"command": command}}
    pod = manifests.pod(worker(stage1={"command": ["x"], "services": [service]}), "stage1", None, "0")
    assert json.dumps(pod).count("test $$$$ -gt $$(nproc)") == 2


def test_a_lock_has_one_pod_name_whoever_holds_it():
    def name(holder, lock):
        return manifests.pod(worker(name=holder), "stage2", lock, holder)["metadata"]["name"]

    assert name("a", "shop") == name("b", "shop") != name("a", "Shop")


@pytest.mark.parametrize(
    ("state", "reason", "passing"),
    [
        ({"waiting": {"reason": "ErrImagePull", "message": "python:3.503: not found"}}, "ImageNotPulled", False),
        ({"waiting": {"reason": "ErrImagePull", "message": "pull QPS exceeded"}}, "ImageNotPulled", True),
        ({"terminated": {"reason": "OOMKilled", "exitCode": 137}}, "OutOfMemory", False),
        ({"terminated": {"reason": "Unknown", "exitCode": 255}}, "PodLost", True),
    ],
)
def test_only_what_is_not_the_workers_fault_is_tried_again(state, reason, passing):
    status = {"containerStatuses": [{"name": "work-0", "state": state}]}
    fault = diagnosis.trouble(manifests.pod(worker(), "stage1", None, "0") | {"status": status})
    assert (fault.reason, fault.passing) == (reason, passing)


TEXT = st.text(st.sampled_from("'\"\\\n $`;*~é") | st.characters(codec="utf-8", exclude_characters="\0"))


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(TEXT, max_size=4), TEXT)
def test_arguments_and_variables_reach_the_program_as_they_are(words, value):
    show = "import json, os, sys; print(json.dumps([sys.argv[1:], os.environ['NOTE']]))"
    line = command_line([sys.executable, "-SXutf8", "-c", show, *words], {"NOTE": value})
    assert line.count(b"\n") == 1
    shown = subprocess.run(["sh", "-c", line], env={"newline": "\n"}, capture_output=True, check=True)
    assert json.loads(shown.stdout) == [words, value]


async def test_a_checkout_is_taken_at_its_limit_and_refused_past_it_and_neither_leaves_a_file(monkeypatch, tmp_path):
    async def execute(cluster, pod, container, argv, stdin, out, err):
        for frame in frames:
            await out(frame)
        return 0

    monkeypatch.setattr(sandbox, "execute", execute)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    pod, frames = sandbox.PodSandbox(None, manifests.pod(worker(), "task", None, "0"), 1 << 20), [bytes(1 << 15)] * 32
    async with pod.take() as tar:
        assert (tar.parent, tar.stat().st_size) == (tmp_path, 1 << 20)
    frames.append(b"\0")
    with pytest.raises(Fault, match="over 1 MiB"):
        async with pod.take():
            pass
    assert not list(tmp_path.iterdir())


async def test_endless_output_is_passed_on_up_to_a_limit_and_then_by_its_end():
    passed = []

    async def keep(text):
        passed.append(text)

    said = Transcript(keep)
    for data in (b"\0\xff\xc3", b"\xa9", *[b"x" * (1 << 20)] * 6, b"the end"):
        await said.add(data)
    await said.close()
    assert said.tail == "the end".rjust(TAIL, "x")
    text = "".join(passed)
    assert (text[:4], text[-7:], text.count("characters left out")) == ("\ufffd\ufffdéx", "the end", 1)
    assert len(text) < PASSED_ON + TAIL + 100
