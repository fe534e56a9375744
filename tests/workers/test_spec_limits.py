"""The sizes that docs/limits.md states for a Worker's fields. Its definition is made from the same model."""

import pytest
import yaml
from pydantic import ValidationError

from ptolemy.resources import crds
from tests.support.workers import new_worker

SIZED = {
    "prompt": (32_768, lambda n: {"task": {"prompt": {"text": "é" * n}}}),
    "argument": (32_768, lambda n: {"task": {"command": ["é" * n]}}),
    "value": (32_768, lambda n: {"env": [{"name": "A", "value": "é" * n}]}),
    "project": (200, lambda n: {"project": "p" * n}),
    "services": (8, lambda n: {"stage1": {"command": ["x"], "services": [{"name": "db", "image": "db"}] * n}}),
    "variables": (64, lambda n: {"env": [{"name": "A", "value": ""}] * n}),
    "watched paths": (64, lambda n: {"watch": ["a"] * n}),
}


@pytest.mark.parametrize("field", SIZED)
def test_a_field_is_taken_at_its_limit_and_refused_past_it(field):
    most, spec = SIZED[field]
    new_worker(**spec(most))
    with pytest.raises(ValidationError, match=f"at most {most} "):
        new_worker(**spec(most + 1))


def test_the_definition_gives_kubernetes_each_count_and_its_default():
    [text] = (text for name, text in crds.files().items() if "worker" in name)
    schema = yaml.safe_load(text)["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    spec = schema["properties"]["spec"]["properties"]
    fields = spec | spec["task"]["properties"]["prompt"]["properties"]
    for name, (default, most) in {"maxAttempts": (3, 20), "maxBatch": (1, 64), "maxSteps": (30, 500)}.items():
        [check] = fields[name]["x-kubernetes-validations"]
        assert (fields[name]["default"], check["rule"]) == (default, f"self >= 1 && self <= {most}")
