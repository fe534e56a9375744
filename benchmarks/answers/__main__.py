"""Answers, through HTTP: giving up, citations, the claim check, and Ptolemy's own time.

  giveup  With no Brain: LoCoMo's own questions, and each set's questions asked of an unrelated set's project.
  claims  The check on labelled cases: the given file, the cases it was developed on, and cases held out from that.
  model   How many of the real test model's claims pass the check.
  speed   /chat against a search, with no Brain and with an instant scripted one; then 32 callers against one.

The first three run on SQLite. The last line is JSON, and the exit status is 1 if a bar is missed.
"""

import argparse
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from benchmarks import sets
from benchmarks.answers import asking, claims, timing
from benchmarks.figures import finish, print_table, progress
from benchmarks.recall import TARGETS, load
from benchmarks.servers import Ptolemy, chart_postgres
from scripts.postgres import PostgresServer

TIMED_QUESTIONS = 100
MODEL_QUESTIONS = 6
OTHER_DOCUMENTS = 400


def give_up(server: Ptolemy, locomo: list[sets.Corpus], args: argparse.Namespace) -> dict[str, Any]:
    size = args.documents or OTHER_DOCUMENTS
    others = {name: sets.read(args.sets, name, size) for name in args.projects if name != "locomo"}
    for corpora in others.values():
        load(server, corpora)
    own = asking.own_questions(server, locomo)
    unrelated = asking.unrelated_questions(server, args.sets, {"locomo": locomo, **others})
    print_table("With no Brain, in %", {"LoCoMo's own": own, **unrelated})
    return {"locomo": own, "unrelated": unrelated}


def real_model(server: Ptolemy, locomo: list[sets.Corpus], args: argparse.Namespace) -> dict[str, Any]:
    prose = [sets.Corpus("prose", each.documents, each.questions) for each in sets.read(args.sets, "hotpotqa", 100)]
    with server.running(**asking.REAL_MODEL):
        load(server, prose)
        both = {"locomo": locomo, "hotpotqa": prose}
        rows = {name: asking.survival(server, asking.sample(each, args.questions)) for name, each in both.items()}
    print_table("The test model's claims", rows)
    return rows


def speed(server: Ptolemy, locomo: list[sets.Corpus], postgres: PostgresServer | None) -> dict[str, Any]:
    with timing.chatting(server, postgres) as rag:
        if postgres:
            load(server, locomo)
        asked = timing.answerable(rag, asking.sample(locomo, TIMED_QUESTIONS))
        rows = {"no Brain": timing.against_search(server, rag, asked)}
    with timing.with_standin(server, postgres) as (rag, model):
        rows["instant model"] = timing.against_search(server, rag, timing.answerable(rag, asked), model)
        rows["concurrent"] = timing.at_once(rag, model, asked)
    print_table("Time on " + ("PostgreSQL" if postgres else "SQLite"), rows)
    return rows


def measure(args: argparse.Namespace) -> dict[str, Any]:
    figures: dict[str, Any] = {}
    if "claims" in args.only:
        figures["claims"] = claims.measure(args.claims)
        print_table("The claim check, in %", figures["claims"])
    if args.only == ["claims"]:
        return figures
    locomo = sets.read(args.sets, "locomo", args.documents)
    with ExitStack() as stack:
        local = Ptolemy.on_sqlite(stack.enter_context(tempfile.TemporaryDirectory()))
        progress("Saving LoCoMo")
        with local.running():
            load(local, locomo)
            if "giveup" in args.only:
                figures["giveup"] = give_up(local, locomo, args)
        if "model" in args.only:
            progress("Asking the test model")
            figures["model"] = real_model(local, locomo, args)
        for name in args.store if "speed" in args.only else []:
            progress(f"Timing on {name}")
            postgres = stack.enter_context(chart_postgres()) if name == "postgres" else None
            server = Ptolemy.on_postgres(postgres) if postgres else local
            figures.setdefault("speed", {})[name] = speed(server, locomo, postgres)
    return figures


def missed(figures: dict[str, Any]) -> list[str]:
    met = {}
    if found := figures.get("giveup"):
        met["95% of unrelated questions give up"] = found["unrelated"]["all"]["gave_up"] >= 95
        met["at most 10% of LoCoMo's give up"] = found["locomo"]["gave_up"] <= 10
        met["60% of LoCoMo's cite a gold turn"] = found["locomo"]["cites_gold"] >= 60
    for name, row in figures.get("claims", {}).items():
        met[f"90% of false claims dropped ({name})"] = row["dropped"] >= 90
        met[f"75% of paraphrases kept ({name})"] = row["kept"] >= 75
    for name, rows in figures.get("speed", {}).items():
        for brain in ("no Brain", "instant model"):
            met[f"/chat within 1.5 searches ({name}, {brain})"] = rows[brain]["ratio"] <= 1.5
        met[f"32 callers within 4 times one ({name})"] = rows["concurrent"]["ratio"] <= 4
    return [bar for bar, is_met in met.items() if not is_met]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    sets.add_arguments(parser)
    parser.add_argument("--claims", type=Path, default=Path("../shared/eval/claims.json"), help="labelled claims")
    parser.add_argument("--questions", type=int, default=MODEL_QUESTIONS, help="for the test model, from each set")
    sets.add_choices(parser, "--only", ["giveup", "claims", "model", "speed"])
    sets.add_choices(parser, "--projects", list(TARGETS))
    sets.add_choices(parser, "--store", ["sqlite", "postgres"])
    args = parser.parse_args()
    figures = measure(args)
    finish({**figures, "cut_to_documents": args.documents}, missed(figures))


if __name__ == "__main__":
    main()
