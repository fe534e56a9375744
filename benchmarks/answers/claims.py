"""The claim check on labelled cases. It is called directly: through HTTP, other gates would also drop false claims."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from benchmarks.answers.asking import percent
from benchmarks.startup import ROOT
from ptolemy.answer.check.support import supporting
from ptolemy.answer.sentences import sentences

OWN = ROOT / "tests/answer"


def passes(claim: str, case: Mapping[str, Any]) -> bool:
    return bool(supporting(claim, sentences(case["text"], case.get("author")), case.get("title", "")))


def score(cases: Iterable[Mapping[str, Any]]) -> dict[str, float]:
    """Cases are in the form of tests/answer/claims.yaml. The errors that it lists are judged like the rest."""
    kept, dropped = [], []
    for case in cases:
        false = [claim for claims in case.get("drop", {}).values() for claim in claims] + case.get("missed", [])
        kept += [passes(claim, case) for claim in case.get("keep", []) + case.get("lost", [])]
        dropped += [not passes(claim, case) for claim in false]
    return {
        "false_claims": len(dropped),
        "dropped": percent(sum(dropped), len(dropped)),
        "paraphrases": len(kept),
        "kept": percent(sum(kept), len(kept)),
    }


def _triples(rows: Iterable[Mapping[str, str]]) -> list[dict[str, Any]]:
    return [{**row, "text": row["evidence"], "keep": [row["faithful"]], "drop": {"": [row["false"]]}} for row in rows]


def measure(given: Path) -> dict[str, dict[str, float]]:
    if not given.is_file():
        raise SystemExit(f"there is no file {given}; name the cases, as in: ARGS='--claims path/to/claims.json'")
    return {
        given.name: score(_triples(json.loads(given.read_bytes()))),
        "development": score(yaml.safe_load((OWN / "claims.yaml").read_bytes())),
        "held out": score(_triples(json.loads(Path(__file__).with_name("held_out.json").read_bytes()))),
    }
