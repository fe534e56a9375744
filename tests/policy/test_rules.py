"""What the rules say, and how a policy file is read."""

import re
import subprocess
from dataclasses import fields, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ptolemy.brain.guard import launch_intent
from ptolemy.brain.launcher import Launch
from ptolemy.errors import Refused
from ptolemy.policy.file import default_rules, load_rules
from ptolemy.policy.intent import Intent
from ptolemy.policy.rules import Rule, rule_on

ORDINARY = Launch("llama-server", "/models", "qwen/a.gguf", ("-c", "4096", "--ctx_size", "8192", "-n", "-1"))


def ruling(*args, rules=None, **changes):
    launch = replace(ORDINARY, args=ORDINARY.args + args, **changes)
    return rule_on(launch_intent("default", launch), rules or default_rules())


@pytest.fixture
def policy(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "policy.yaml").write_bytes(text.encode(encoding))
        return load_rules(tmp_path / "policy.yaml")

    return load


def test_an_ordinary_brain_is_allowed():
    assert ruling("--embeddings", "--chat-template-kwargs", '{"a": 1}').effect == "allow"


def test_an_unknown_flag_another_image_or_another_binary_is_asked_about_by_name():
    for found, name in [
        (ruling("--lora", "x.gguf"), "--lora"),
        (ruling(program="me/llama:1", image="me/llama:1"), "me/llama:1"),
        (ruling(binary="/bin/other"), "/bin/other"),
    ]:
        assert found.effect == "ask" and name in found.reason


@pytest.mark.parametrize(
    "flag",
    """--tools --path --media-path --media_path --log-file --log_file --rpc --models-preset -hf -hfr --hf_repo --host
    --port -m --model -mu --api-key --webui --ui --slots --slot-save-path --chat-template-file -v --verbose --props
    --host=0.0.0.0 --fim-qwen-1.5b-default""".split(),  # noqa: SIM905
)
def test_a_dangerous_flag_is_denied_by_name(flag):
    found = ruling(flag, "x")
    assert found.effect == "deny" and flag.partition("=")[0].replace("_", "-") in found.reason


@pytest.mark.llama
def test_every_alias_of_a_denied_flag_and_every_download_is_denied(llama_server):
    usage = subprocess.run([llama_server, "--help"], capture_output=True, text=True, check=True).stdout
    options = [re.findall(r"-[\w.-]+", line) for line in re.findall(r"^(?:-[\w.-]+, +)*-[\w.-]+", usage, re.MULTILINE)]
    denied = [names for names in options if any(ruling(name).effect == "deny" for name in names)]
    assert len(denied) > 40
    spellings = [name for names in denied for name in names if not name.startswith("--no-")]
    spellings += re.findall(r"^(--\S+) .*can download", usage, re.MULTILINE)
    spellings += ["--" + name[2:].replace("-", "_") for name in spellings if name.startswith("--")]
    assert [name for name in spellings if ruling(name).effect != "deny"] == []


@pytest.mark.parametrize("item", ["--ctx-size=8192", "--ctx-size 8192"])
def test_a_flag_joined_to_its_value_is_explained(item):
    assert "two items of args" in ruling(item).reason


@pytest.mark.parametrize("model", ["/etc/a.gguf", "../a.gguf", "x/../../a.gguf", ".env/a.gguf"])
def test_a_path_that_leaves_the_volume_or_names_secrets_is_denied(model):
    assert ruling(model=model).effect == "deny"


def test_harmful_text_is_denied_in_any_field():
    for found in [ruling("--chat-template", "x; rm -rf y"), ruling(binary=".env"), ruling(setting={"a": ["rm -fr"]})]:
        assert (found.effect, found.rule) == ("deny", "brain-harmful-text")


@pytest.mark.parametrize("field", [field.name for field in fields(Launch)])
def test_every_field_of_a_launch_is_bound(field):
    other = {"args": ("-c", "4096 --ctx_size", "8192", "-n", "-1"), "setting": {"secret": "b"}}.get(field, "other")
    assert launch_intent("a", replace(ORDINARY, **{field: other})).digest != launch_intent("a", ORDINARY).digest


@given(st.lists(st.sampled_from(["allow", "ask", "deny"]), max_size=5))
def test_the_strictest_match_wins_in_any_order_and_no_match_asks(effects):
    rules = [Rule(name=str(n), effect=effect, kind="run") for n, effect in enumerate(effects)]
    rules.append(Rule(name="other", effect="deny", kind="merge"))
    expected = next((effect for effect in ("deny", "ask", "allow") if effect in effects), "ask")
    assert rule_on(Intent(kind="run"), rules).effect == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_allowing_an_image_allows_neither_its_other_binaries_nor_unknown_flags(policy, encoding):
    rules = policy("rules:\r\n- {name: ours, effect: allow, kind: brain.launch, program: 'me/*'}\r\n", encoding)
    ours = {"rules": rules, "program": "me/llama:1", "image": "me/llama:1"}
    found = [ruling(**ours), ruling(binary="/bin/sh", **ours), ruling("--lora", **ours), ruling("--tools", **ours)]
    assert [each.effect for each in found] == ["allow", "ask", "ask", "deny"]


def test_a_rule_replaces_the_default_of_its_name(policy):
    rules = policy("rules: [{name: brain-unknown-flag, effect: deny, kind: brain.launch, anyFlag: --lora}]")
    assert (ruling("--lora", rules=rules).effect, ruling("--mmproj", rules=rules).effect) == ("deny", "allow")


def test_a_rule_can_fix_a_command_and_confine_targets(policy):
    rules = policy("""rules:
      - {name: src, effect: allow, kind: run, allTargets: "src/*"}
      - {name: fixed, effect: deny, kind: run, unless: {program: make, argv: [test]}}""")

    def effect(*argv, targets=("src/a",)):
        return rule_on(Intent(kind="run", program="make", argv=argv, targets=targets), rules).effect

    assert [effect("test"), effect("test", "x"), effect("test", targets=("src/a", "b"))] == ["allow", "deny", "ask"]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("rules: [", "not valid YAML"),
        ("- a", "must hold `rules:`"),
        ("rule: []", "rule: Extra"),
        ("rules: []\nrules: []", "given twice"),
        ("rules: [{name: a, effect: permit, kind: x}]", "rules.0.effect"),
        ("rules: [{name: a, effect: allow, kind: x, programm: y}]", "programm"),
        ("rules: [{name: a, effect: allow, kind: x, program: }]", "rules.0.program"),
        ("rules: [{name: a, effect: allow, kind: x, program: []}]", "rules.0.program"),
        ("rules: [{name: a, effect: deny, kind: x, anyFlag: lora}]", "begin with -"),
        ("rules: [{name: a, effect: deny, kind: x, unless: {}}]", "needs a condition"),
        ("rules: [{name: a, effect: deny, kind: x, contains: '('}]", "regular expression"),
        ("rules: [{name: a, effect: deny, kind: x}, {name: a, effect: allow, kind: x}]", "two rules"),
        ("rules: [{name: brain-files, effect: allow, kind: x}]", "cannot be replaced"),
    ],
)
def test_a_malformed_file_is_refused_with_its_fault(policy, text, says):
    with pytest.raises(Refused, match=says):
        policy(text)
