"""What the chart renders, without a cluster."""

import subprocess

import pytest
import yaml

from ptolemy.policy.file import load_rules
from scripts.cluster import CHART, ROOT
from scripts.tools import CACHE

EXISTING = ("auth.existingSecret=my-auth", "database.existingSecret=my-database", "policy.approversSecret=my-people")


def helm(*args):
    return subprocess.run([CACHE / "kube/bin/helm", *args], capture_output=True, text=True)


def render(*values, release="ptolemy"):
    result = helm("template", release, CHART, "--set=image.repository=ptolemy", *(f"--set={each}" for each in values))
    assert result.returncode == 0, result.stderr
    return [manifest for manifest in yaml.safe_load_all(result.stdout) if manifest]


def of_kind(manifests, *kinds):
    return [manifest for manifest in manifests if manifest["kind"] in kinds]


def pods(manifests):
    """Every pod and pod template, by component."""
    templates = [each["spec"]["template"] for each in of_kind(manifests, "Deployment", "StatefulSet", "Job")]
    return {
        pod["metadata"]["labels"]["app.kubernetes.io/component"]: pod for pod in templates + of_kind(manifests, "Pod")
    }


def secret_references(pod):
    variables = pod["spec"]["containers"][0]["env"]
    return [variable["valueFrom"]["secretKeyRef"] for variable in variables if "valueFrom" in variable]


def test_the_chart_passes_a_strict_lint():
    result = helm("lint", "--strict", CHART, "--set=image.repository=ptolemy")
    assert result.returncode == 0, result.stdout


def test_the_chart_installs_the_generated_crds_and_keeps_them():
    generated = [yaml.safe_load(path.read_bytes())["spec"] for path in sorted((ROOT / "crds").glob("*.yaml"))]
    rendered = of_kind(render(), "CustomResourceDefinition")
    assert [crd["spec"] for crd in rendered] == generated, "run `make crds`"
    assert {crd["metadata"]["annotations"]["helm.sh/resource-policy"] for crd in rendered} == {"keep"}


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ("image.tag=1", "Set image.repository"),
        ("image.repository=x,postgresql.enabled=false", "database.existingSecret"),
    ],
)
def test_a_missing_value_is_named(values, message):
    result = helm("template", "ptolemy", CHART, f"--set={values}")
    assert result.returncode != 0
    assert message in result.stderr


def test_an_external_database_brings_no_postgresql_and_no_volume():
    manifests = render("postgresql.enabled=false", *EXISTING)
    assert of_kind(manifests, "StatefulSet", "PersistentVolumeClaim", "Secret") == []
    names = {reference["name"] for pod in pods(manifests).values() for reference in secret_references(pod)}
    assert names == {"my-auth", "my-database"}


def test_with_existing_secrets_every_rendering_is_the_same():
    assert render(*EXISTING) == render(*EXISTING)


def test_only_the_migration_gets_the_owners_url_and_only_the_operator_a_kubernetes_token():
    rendered = pods(render()).items()
    owners = [name for name, pod in rendered if any(each["key"] == "migration-url" for each in secret_references(pod))]
    assert owners == ["migrate"]
    assert [name for name, pod in rendered if pod["spec"].get("automountServiceAccountToken", True)] == ["operator"]


def test_only_the_api_gets_the_approvers_tokens():
    assert [name for name, pod in pods(render(*EXISTING)).items() if "my-people" in str(pod)] == ["api"]


def test_the_charts_rules_are_a_policy_file_and_restart_what_reads_it(tmp_path):
    manifests = render(*(f"policy.rules[0].{field}" for field in ("name=mine", "effect=deny", "kind=brain.*")))
    (tmp_path / "policy.yaml").write_text(of_kind(manifests, "ConfigMap")[0]["data"]["policy.yaml"])
    assert load_rules(tmp_path / "policy.yaml")[-1].name == "mine"
    before, after = pods(render()), pods(manifests)
    assert all(before[name] != after[name] for name in ("api", "operator"))


def test_a_new_image_gets_a_new_migration_job():
    old, new = (of_kind(render(f"image.tag={tag}"), "Job")[0]["metadata"]["name"] for tag in ("a", "b"))
    assert old != new


def test_new_settings_restart_everything_but_the_database():
    manifests = render("settings.brain.name=large")
    assert yaml.safe_load(of_kind(manifests, "ConfigMap")[0]["data"]["config.yaml"]) == {"brain": {"name": "large"}}
    before, after = pods(render()), pods(manifests)
    assert {name for name in before if before[name] != after[name]} == {"rag", "api", "health", "operator", "migrate"}


def test_the_longest_release_name_gives_valid_distinct_names():
    manifests = render(release="r" * 53)
    names = [(each["kind"], each["metadata"]["name"]) for each in manifests]
    assert len(set(names)) == len(names)
    assert all(len(name) <= (52 if kind == "StatefulSet" else 63) for kind, name in names)


@pytest.mark.parametrize(
    ("entry", "message"), [("name=default", "release's own namespace"), ("name=team,X.project=shop", "not project")]
)
def test_a_wrong_worker_namespace_is_refused(entry, message):
    values = f"X.{entry}".replace("X.", "workerNamespaces[0].")
    result = helm("template", "ptolemy", CHART, "--namespace=default", "--set=image.repository=x", f"--set={values}")
    assert result.returncode != 0
    assert message in result.stderr


def test_secrets_and_exec_are_granted_only_in_the_worker_namespaces():
    manifests = render("workerNamespaces[0].name=a", "workerNamespaces[1].name=b", "workerNamespaces[1].create=false")
    reaching = [
        role["metadata"].get("namespace")
        for role in of_kind(manifests, "Role", "ClusterRole")
        if any({"secrets", "pods/exec"} & set(rule["resources"]) for rule in role["rules"])
    ]
    assert reaching == ["a", "b"]
    [made] = (each["metadata"] for each in of_kind(manifests, "Namespace"))
    assert (made["name"], made["labels"]["pod-security.kubernetes.io/enforce"]) == ("a", "restricted")
