"""Ptolemy's wake against a bare pod and against a Deployment scaled from zero, and the cost of its proxy."""

import argparse
import json
import statistics
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from benchmarks.figures import finish, print_table, progress
from scripts.cluster import RELEASE, Cluster, client_pod, fresh_release
from scripts.tools import MODEL

NAME, DRIVER = "wake", "driver"
LABELS = {"ptolemy.dev/benchmark": NAME}
MOST_OVERHEAD_MS, LEAST_SPEEDUP, MOST_PROXY_MS = 150, 1.8, 5
SIDES = {
    "ptolemy": "Ptolemy's wake",
    "floor": "A bare pod",
    "deployment": "A Deployment from zero",
    "proxied": "Warm, through Ptolemy",
    "direct": "Warm, direct",
}

Json = dict[str, Any]


def manifest(version: str, kind: str, name: str, **rest: Any) -> Json:
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name, "labels": LABELS}, **rest}


def bare(brain_pod: Json) -> Json:
    """The Brain's image, arguments and model. All that Ptolemy adds is left out, so that its cost counts against it."""
    spec, [container] = brain_pod["spec"], brain_pod["spec"]["containers"]
    kept = {key: container[key] for key in ("name", "image", "imagePullPolicy", "args", "resources", "securityContext")}
    kept["env"] = [variable for variable in container["env"] if variable["name"] == "LLAMA_API_KEY"]
    kept["volumeMounts"] = [mount for mount in container["volumeMounts"] if mount["name"] == "models"]
    return {
        "containers": [kept],
        "volumes": [volume for volume in spec["volumes"] if volume["name"] == "models"],
        "securityContext": spec["securityContext"],
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,
        "terminationGracePeriodSeconds": 2,
    }


def scaled(pod: Json) -> list[Json]:
    name = f"{NAME}-scaled"
    probe = {"readinessProbe": {"httpGet": {"path": "/health", "port": 8080}, "periodSeconds": 1}}
    template = {"metadata": {"labels": {"app": name}}, "spec": pod | {"containers": [pod["containers"][0] | probe]}}
    deployment = {"replicas": 0, "selector": {"matchLabels": {"app": name}}, "template": template}
    return [
        manifest("apps/v1", "Deployment", name, spec=deployment),
        manifest("v1", "Service", name, spec={"selector": {"app": name}, "ports": [{"port": 8080}]}),
    ]


def driver(image: str) -> list[Json]:
    rbac = "rbac.authorization.k8s.io"
    rules = [
        {"apiGroups": [""], "resources": ["pods"], "verbs": ["get", "list", "watch", "create", "delete"]},
        {"apiGroups": ["apps"], "resources": ["deployments/scale"], "verbs": ["patch"]},
    ]
    role, account = {"apiGroup": rbac, "kind": "Role", "name": DRIVER}, {"kind": "ServiceAccount", "name": DRIVER}
    pod = client_pod(image)["spec"] | {"serviceAccountName": DRIVER, "automountServiceAccountToken": True}
    return [
        manifest("v1", "ServiceAccount", DRIVER),
        manifest(f"{rbac}/v1", "Role", DRIVER, rules=rules),
        manifest(f"{rbac}/v1", "RoleBinding", DRIVER, roleRef=role, subjects=[account]),
        manifest("v1", "Pod", DRIVER, spec=pod),
    ]


@contextmanager
def staged(cluster: Cluster) -> Iterator[Json]:
    """Yields the bare pod's spec, with every side at zero and the model in the page cache."""
    spec = {"model": {"path": MODEL.name}, "gpus": 1, "args": ["--ctx-size", "2048", "--threads", "1"]}
    try:
        cluster.apply(
            manifest("ptolemy.dev/v1alpha1", "Brain", NAME, spec=spec | {"idleTTL": "5m"}),
            *driver(cluster.get("pod", "client")["spec"]["containers"][0]["image"]),
        )
        cluster.wait(f"brain/{NAME}", "condition=Ready")
        pod = bare(cluster.get("pod", f"brain-{NAME}"))
        cluster.apply(manifest("ptolemy.dev/v1alpha1", "Brain", NAME, spec=spec | {"idleTTL": "1s"}), *scaled(pod))
        cluster.wait(f"pod/{DRIVER}", "condition=Ready")
        yield pod
    finally:
        kinds = "brains,deployments,services,pods,rolebindings,roles,serviceaccounts"
        cluster.kubectl("delete", kinds, "-l", f"ptolemy.dev/benchmark={NAME}")
        cluster.kubectl("delete", "pod", f"{NAME}-bare", "--ignore-not-found")


def measure(cluster: Cluster, rounds: int) -> list[dict[str, float]]:
    with staged(cluster) as pod:
        secret, source = cluster.secret(RELEASE), Path(__file__).with_name("driver.py").read_text()
        orders = {"name": NAME, "pod": pod, "rounds": rounds, "token": secret["token"], "key": secret["brain-api-key"]}
        progress(f"Timing {rounds} rounds")
        printed = cluster.kubectl("exec", "-i", DRIVER, "--", "python", "-c", source, stdin=json.dumps(orders))
    return [json.loads(line) for line in printed.splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--installed", action="store_true", help="use the running cluster's release as it is")
    args = parser.parse_args()
    with nullcontext(Cluster()) if args.installed else fresh_release() as cluster:
        rounds = measure(cluster, args.rounds)
    times = {side: [1000 * each[side] for each in rounds] for side in SIDES}
    median = {side: statistics.median(each) for side, each in times.items()}
    rows = {
        SIDES[side]: {"median": round(median[side], 1), "each": " ".join(f"{ms:.0f}" for ms in each)}
        for side, each in times.items()
    }
    print_table("To the first token, in ms", rows)
    overhead, speedup = median["ptolemy"] - median["floor"], median["deployment"] / median["ptolemy"]
    proxy = statistics.median(via - direct for via, direct in zip(times["proxied"], times["direct"], strict=True))
    met = {
        "overhead_ms": overhead <= MOST_OVERHEAD_MS,
        "speedup": speedup >= LEAST_SPEEDUP,
        "proxy_ms": proxy <= MOST_PROXY_MS,
    }
    figures = {"overhead_ms": round(overhead), "speedup": round(speedup, 2), "proxy_ms": round(proxy, 1)}
    load = round(statistics.median(each["load"] for each in rounds), 1)
    finish(figures | {"rounds": len(rounds), "median_load": load}, [bar for bar, passed in met.items() if not passed])


main()
