"""From a Brain to its pod, and from a pod to its status."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import yaml

from ptolemy.brain import guard
from ptolemy.brain.state import BrainState
from ptolemy.policy.file import default_rules
from ptolemy.policy.rules import rule_on
from ptolemy.resources import crds
from ptolemy.resources.brain import Brain, BrainStatus, Phase
from ptolemy.settings.operator import OperatorSettings
from ptolemy_operator.brain import gpus, manifests
from ptolemy_operator.brain.pod_status import server
from ptolemy_operator.brain.status import status

ROOT = Path(__file__).parents[2]
EXAMPLE = yaml.safe_load((ROOT / "examples/brain.yaml").read_text())
SETTINGS = OperatorSettings(cpu_image="cpu", cuda_image="cuda", models_claim="models", key_secret="keys")
NOW = datetime(2030, 1, 1, tzinfo=UTC)


def launch(uid="u1", **spec):
    metadata = EXAMPLE["metadata"] | {"namespace": "ptolemy", "uid": uid, "generation": 1}
    return manifests.plan(Brain(metadata=metadata, spec=EXAMPLE["spec"] | spec), SETTINGS).launch


def container(**spec):
    (only,) = manifests.pod(launch(**spec))["spec"]["containers"]
    return only


def test_the_committed_definitions_match_the_models():
    assert {file.name: file.read_text() for file in (ROOT / "crds").glob("*.yaml")} == crds.files()


def test_a_refused_edit_is_stalled_but_available_while_the_last_allowed_spec_sleeps():
    asleep = BrainState("default", Phase.HIBERNATED, "Idle", last_used_at=NOW)
    told = status(asleep, 2, BrainStatus(), NOW, replace(asleep, phase=Phase.DENIED, reason="Refused"))
    true = {condition.type for condition in told.conditions if condition.status == "True"}
    assert (told.phase, true) == (Phase.DENIED, {"Available", "Hibernated", "Stalled"})


def test_the_example_is_allowed():
    assert rule_on(guard.launch_intent("default", launch()), default_rules()).effect == "allow"


def test_the_image_and_the_gpu_request_follow_from_gpus():
    assert (container()["image"], container()["resources"]) == ("cuda", {"limits": {"nvidia.com/gpu": 1}})
    assert (container(gpus=0)["image"], container(gpus=0)["resources"]) == ("cpu", {"limits": {}})


def test_the_pod_is_owned_and_holds_no_more_than_it_needs():
    pod = manifests.pod(launch())
    assert pod["metadata"]["ownerReferences"][0]["uid"] == "u1"
    assert pod["spec"]["automountServiceAccountToken"] is False
    assert pod["spec"]["volumes"][0]["persistentVolumeClaim"] == {"claimName": "models", "readOnly": True}
    assert container()["env"][0]["valueFrom"] == {"secretKeyRef": {"name": "keys", "key": "brain-api-key"}}
    assert "--no-webui" in container()["args"]


def test_placement_is_passed_on():
    spot = {"key": "spot", "operator": "Exists", "tolerationSeconds": 5}
    spec = manifests.pod(launch(nodeSelector={"a": "b"}, runtimeClassName="nvidia", tolerations=[spot]))["spec"]
    assert (spec["nodeSelector"], spec["runtimeClassName"], spec["tolerations"][0]) == ({"a": "b"}, "nvidia", spot)


@pytest.mark.parametrize(("limit", "mib"), [("2Gi", "256"), ("1.5Gi", "192"), (1 << 30, "128"), ("1T", "8192")])
def test_the_prompt_cache_fits_the_memory_limit(limit, mib):
    args = container(resources={"limits": {"memory": limit}})["args"]
    assert args[args.index("--cache-ram") + 1] == mib


def test_an_argument_cannot_read_the_key():
    assert container(args=["--chat-template", "$(LLAMA_API_KEY)"])["args"][-1] == "$$(LLAMA_API_KEY)"


def test_only_a_change_to_the_pod_makes_a_new_revision():
    assert launch(idleTTL="1h", suspend=True).revision == launch().revision
    edits = [{}, {"uid": "u2"}, {"gpus": 2}, {"args": []}, {"model": {"path": "b.gguf"}}, {"nodeSelector": {"a": "b"}}]
    assert len({launch(**edit).revision for edit in edits}) == len(edits)


def state(**fields):
    return {"containerStatuses": [{"name": "llama-server", "state": fields}]}


NO_GPU = {"type": "PodScheduled", "status": "False", "message": "1 Insufficient nvidia.com/gpu"}


@pytest.mark.parametrize(
    ("pod_status", "expected"),
    [
        ({}, {"stage": "pending"}),
        ({"conditions": [NO_GPU]}, {"reason": "Unschedulable", "detail": NO_GPU["message"]}),
        ({"podIP": "10.1.0.7"}, {"stage": "loading", "url": "http://10.1.0.7:8080"}),
        ({"podIP": "fd00::7"}, {"url": "http://[fd00::7]:8080"}),
        ({"podIP": "10.1.0.7"} | state(terminated={"reason": "OOMKilled"}), {"reason": "OutOfMemory"}),
        (state(terminated={"reason": "Error", "exitCode": 137}), {"reason": "OutOfMemory"}),
        (state(waiting={"reason": "ErrImagePull", "message": "not found"}), {"stage": "failed", "detail": "not found"}),
        ({"phase": "Failed", "reason": "Evicted", "message": "low on disk"}, {"detail": "low on disk"}),
    ],
)
def test_a_pod_explains_itself(pod_status, expected):
    seen = server({"metadata": {}, "status": pod_status})
    assert {field: getattr(seen, field) for field in expected} == expected


@pytest.mark.parametrize(("reason", "in_doubt"), [("OOMKilled", False), ("Error", True)])
def test_a_kill_is_blamed_on_memory_for_certain_only_when_the_runtime_says_so(reason, in_doubt):
    seen = server({"metadata": {}, "status": state(terminated={"reason": reason, "exitCode": 137})})
    assert ("unless someone killed it" in seen.detail) == in_doubt


def test_a_pod_that_is_being_deleted_has_not_failed():
    pod = {"metadata": {"deletionTimestamp": "now"}, "status": state(terminated={"exitCode": 137})}
    assert server(pod).stage == "stopping"


def test_a_condition_keeps_its_time_until_it_changes():
    ready = BrainState("default", Phase.READY, "Loaded", endpoint="http://x", last_used_at=NOW)
    asleep, later = replace(ready, phase=Phase.HIBERNATED, endpoint=None), NOW + timedelta(minutes=5)
    after = status(asleep, 2, status(ready, 1, BrainStatus(), NOW), later)
    assert after.observed_generation == 2
    assert {c.type: (c.status, c.last_transition_time) for c in after.conditions} == {
        "Ready": ("False", later),
        "Available": ("True", NOW),
        "Hibernated": ("True", later),
        "Stalled": ("False", NOW),
    }


def test_a_spec_may_name_its_image_and_binary():
    own = container(image="mine", binary="/bin/server")
    assert (own["image"], own["command"], "command" in container()) == ("mine", ["/bin/server"], False)


def test_a_download_has_a_volume_that_only_its_source_changes():
    def claim(file="a-00002-of-00002.gguf", **spec):
        made = launch(model={"huggingFace": {"repo": "a/b", "file": file}}, **spec)
        return made.setting["claim"], made.model

    assert claim() == claim(args=[], gpus=0) != claim(uid="u2")
    assert claim()[0] != claim("b.gguf")[0]
    assert claim()[1] == "a-00001-of-00002.gguf"


@pytest.mark.parametrize(("size", "room"), [("2Gi", 3 << 29), ("100Gi", 4 << 30)])
def test_the_kernel_cache_fits_its_volume(size, room):
    (only,) = manifests.pod(launch(), manifests.Cache("cache", size))["spec"]["containers"]
    assert {"name": "CUDA_CACHE_MAXSIZE", "value": str(room)} in only["env"]


@pytest.mark.parametrize(
    ("node", "expected"),
    [
        ({"taints": [{"key": "nvidia.com/gpu", "value": "present", "effect": "NoSchedule"}]}, True),
        ({"taints": [{"key": "team", "value": "ours", "effect": "NoExecute"}]}, True),
        ({"taints": [{"key": "team", "value": "theirs", "effect": "NoSchedule"}]}, False),
        ({"taints": [{"key": "spot", "effect": "PreferNoSchedule"}]}, True),
        ({"unschedulable": True}, False),
    ],
)
def test_a_brain_fits_a_node_whose_taints_it_tolerates(node, expected):
    pod = manifests.pod(launch(nodeSelector={"a": "b"}, tolerations=[{"key": "team", "value": "ours"}]))
    assert gpus.fits(pod, {"metadata": {"labels": {"a": "b", "c": "d"}}, "spec": node}) is expected
    assert not gpus.fits(pod, {"metadata": {"labels": {"a": "c"}}, "spec": node})
