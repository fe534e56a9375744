import pytest

from scripts.cluster import HEALTH, CommandFailed, eventually

pytestmark = pytest.mark.cluster


def gpu_holders(cluster):
    return [
        pod["metadata"]["name"]
        for pod in cluster.get("pods", "--all-namespaces")["items"]
        if any("nvidia.com/gpu" in each["resources"].get("limits", {}) for each in pod["spec"]["containers"])
    ]


def phase(cluster):
    return cluster.get("brain", "default").get("status", {}).get("phase")


def test_a_pods_question_wakes_a_hibernated_brain_and_gets_a_cited_answer(cluster, brain):
    _, billing, _ = cluster.save(
        "wake",
        "Nightly backups are kept for thirty days.",
        "The billing service listens on port 7421.",
        "The storefront is written in TypeScript.",
    )
    brain(idleTTL="10s")
    cluster.wait("brain/default", "jsonpath={.status.phase}=Ready")
    assert len(gpu_holders(cluster)) == 1

    cluster.wait("brain/default", "jsonpath={.status.phase}=Hibernated")
    assert gpu_holders(cluster) == []
    assert cluster.http("GET", f"{HEALTH}/health", token="").json()["status"] == "ok"
    assert cluster.chat("wake", "Who painted the Mona Lisa?")["gave_up"]
    assert (phase(cluster), gpu_holders(cluster)) == ("Hibernated", [])

    answer = cluster.chat("wake", "Which port does the billing service listen on?")
    assert (answer["generation"], answer["citations"], answer["gave_up"]) == ("model", [billing], False)
    assert "7421" in answer["answer"]

    eventually(lambda: phase(cluster) == "Hibernated" and not gpu_holders(cluster), "the Brain to hibernate again")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"model": {"path": "../secret.gguf"}}, "inside the models volume"),
        ({"model": {}}, "either path or huggingFace"),
        ({"model": {"huggingFace": {"repo": "https://huggingface.co/a/b", "file": "c.gguf"}}}, "OWNER/NAME"),
        ({"idleTTL": "soon"}, "duration"),
    ],
)
def test_an_invalid_brain_is_refused_in_plain_words(cluster, brain, spec, message):
    with pytest.raises(CommandFailed, match=message):
        brain(**spec)
    assert cluster.get("brains")["items"] == []
