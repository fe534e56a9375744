import json

import pytest

from scripts.cluster import API, NAMESPACE, RELEASE, eventually

pytestmark = pytest.mark.cluster


def credentials(cluster):
    return cluster.secret("ptolemy") | cluster.secret("ptolemy-database")


def content(cluster, observation):
    reply = cluster.http("GET", f"{API}/api/observations/{observation}")
    return reply.json().get("content")


def test_an_upgrade_keeps_tokens_and_data_and_brings_the_crds_up_to_date(cluster):
    [fact] = cluster.save("upgrade", "Deploys freeze on Fridays.")
    before, crd = credentials(cluster), cluster.get("crd", "brains.ptolemy.dev")["spec"]
    older = cluster.get("crd", "brains.ptolemy.dev")
    del older["spec"]["versions"][0]["additionalPrinterColumns"], older["metadata"]["resourceVersion"]
    cluster.kubectl("apply", "--server-side", "--field-manager=helm", "-f", "-", stdin=json.dumps(older))
    assert cluster.get("crd", "brains.ptolemy.dev")["spec"] != crd

    cluster.install("--set=settings.default_project=upgrade")

    assert credentials(cluster) == before
    assert content(cluster, fact) == "Deploys freeze on Fridays."
    assert cluster.get("crd", "brains.ptolemy.dev")["spec"] == crd
    assert [job["status"].get("succeeded") for job in cluster.get("jobs")["items"]] == [1]


def test_an_uninstall_keeps_the_memory_for_the_next_install(cluster):
    [fact] = cluster.save("reinstall", "The pager rotates on Mondays.")
    before = credentials(cluster)

    cluster.helm("uninstall", RELEASE, "--wait", "--cascade=foreground")
    assert cluster.get("deployments,statefulsets")["items"] == []
    assert cluster.get("pvc", "data-ptolemy-postgresql-0")["status"]["phase"] == "Bound"

    cluster.install()
    assert credentials(cluster) == before
    assert content(cluster, fact) == "The pager rotates on Mondays."


def test_after_an_uninstall_the_namespace_goes_though_it_holds_a_brain(cluster, brain):
    brain()
    cluster.wait("brain/default", "condition=Ready")
    try:
        cluster.helm("uninstall", RELEASE, "--wait", "--cascade=foreground")
        assert "finalizers" not in cluster.get("brain", "default")["metadata"]
        cluster.kubectl("delete", "namespace", NAMESPACE, "--wait=false")
        eventually(lambda: not cluster.kubectl("get", "ns", NAMESPACE, "--ignore-not-found"), "the namespace to go")
    finally:
        cluster.reset()
        cluster.prepare()
        cluster.install()
