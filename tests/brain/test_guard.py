"""What may be launched, and how its settings are read."""

import math

import pytest
from pydantic import ValidationError

from ptolemy.brain import llama
from ptolemy.brain.guard import refusal
from ptolemy.brain.launcher import Launch
from ptolemy.settings.brain import BrainSettings


def launch(*args, model="a.gguf"):
    return Launch("llama-server", "/models", model, args)


def test_tuning_flags_are_allowed_in_each_spelling():
    assert refusal(launch("-c", "4096", "--ctx_size", "8192", "-n", "-1", "--embeddings", model="qwen/a.gguf")) is None


@pytest.mark.parametrize(
    "flag",
    """--tools --path --media-path --media_path --log-file --log_file --rpc --models-preset -hf -hfr --hf-repo --host
    --port -m --model -mu --api-key --webui --ui --slots --slot-save-path --chat-template-file -v --verbose --props
    --host=0.0.0.0 --not-yet-invented""".split(),  # noqa: SIM905
)
def test_any_other_flag_is_refused_by_name(flag):
    assert flag.partition("=")[0] in refusal(launch("-c", "512", flag, "x"))


@pytest.mark.parametrize("item", ["--ctx-size=8192", "--ctx-size 8192"])
def test_a_flag_joined_to_its_value_is_explained(item):
    assert refusal(launch(item)) == "--ctx-size and its value must be two items of args"


@pytest.mark.parametrize("model", ["/etc/a.gguf", "../a.gguf", "x/../../a.gguf", ".env/a.gguf"])
def test_a_path_that_leaves_the_volume_or_names_secrets_is_refused(model):
    assert refusal(launch(model=model))


def test_a_harmful_value_is_refused():
    assert "rm -rf" in refusal(launch("--chat-template", "x; rm -rf y"))


def test_what_the_server_logged_while_serving_is_never_quoted():
    log = "0.1 I srv main: model loaded\n0.2 E srv cannot parse: my private question\n"
    assert llama.why_it_exited(log, 134) == "exit status 134"


@pytest.mark.parametrize(("text", "seconds"), [("90s", 90), ("1h30m", 5400), ("2.5", 2.5), ("never", math.inf)])
def test_durations_are_read_as_in_kubernetes(text, seconds):
    assert BrainSettings(idle_ttl=text).idle_ttl == seconds


@pytest.mark.parametrize("text", ["", "0s", "-5", "nan", "five minutes"])
def test_a_bad_duration_is_refused(text):
    with pytest.raises(ValidationError):
        BrainSettings(idle_ttl=text)
