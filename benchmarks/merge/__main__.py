"""How long the merge lock is held beyond the tests' own time, and how much faster batches drain a full queue."""

import argparse
import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from benchmarks.figures import finish, print_table, progress
from scripts.cluster import NAMESPACE, Cluster, fresh_release
from scripts.cluster_workers import Workers, bash, is_finished

MOST_OVERHEAD_S, LEAST_SPEEDUP, LEAST_SPEEDUP_ONE_BAD = 4, 4, 2


@dataclass(frozen=True)
class Drain:
    turns: list[list[float]]
    pushes: int
    load: float

    @property
    def seconds(self) -> float:
        return self.turns[-1][1]

    @property
    def holds(self) -> list[float]:
        return [end - start for start, end in self.turns]

    def row(self) -> dict[str, float]:
        times = {"drained_s": self.seconds, "held_s": sum(self.holds), "longest_turn_s": max(self.holds)}
        counts = {"turns": len(self.turns), "pushes": self.pushes}
        return {name: round(value, 1) for name, value in (times | counts | {"load": self.load}).items()}


@contextmanager
def closed_gate(cluster: Cluster) -> Iterator[subprocess.Popen[str]]:
    program = ["python", "-c", Path(__file__).with_name("gate.py").read_text()]
    command = [*cluster.host.prefix(), "kubectl", "-n", NAMESPACE, "exec", "-i", "deploy/ptolemy-api", "--", *program]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as gate:
        if not gate.stdout or gate.stdout.readline() != "held\n":
            raise RuntimeError("could not take the merge lock")
        yield gate


def drain(workers: Workers, count: int, stage2: float, batch: int, bad: int | None = None) -> Drain:
    """Fill the queue behind the held lock, and let go. `bad` is the place of the change that fails Stage 2."""
    hosted = workers.repository()
    names = [f"merge-{hosted.name[:6]}-{place}" for place in range(1, count + 1)]
    culprit = names[bad - 1] if bad else None
    spec = {"stage2": bash(f"sleep {stage2}; test ! -e broken"), "maxBatch": batch}
    for name in names:
        hosted.commit(name, {"broken" if name == culprit else name: name})
    groups = [names[: bad - 1], names[bad - 1 : bad], names[bad:]] if bad else [names]
    try:
        with closed_gate(workers.cluster) as gate:
            for group in filter(None, groups):
                workers.apply(*(workers.manifest(name, hosted, {"branch": name}, **spec) for name in group))
                queued = workers.until(group, lambda status: status.get("queuePosition") or is_finished(status), 600)
                if ended := [status for status in queued.values() if is_finished(status)]:
                    raise RuntimeError(f"a Worker ended before the queue: {ended[0]}")
                if culprit in queued and queued[culprit]["queuePosition"] != bad:
                    raise RuntimeError(f"the bad change is not in place {bad}: {queued[culprit]}")
            progress(f"Draining {count} Workers with maxBatch {batch}" + (f", number {bad} bad" if bad else ""))
            print(file=gate.stdin, flush=True)
            patience = f"--timeout={int(count * (2 * stage2 + 30))}s"
            workers.kubectl("wait", "workers", *names, "--for=condition=Finished", patience)
            # A line, since kubectl fails to close a stdin that has been idle for minutes.
            turns, load = json.loads(gate.communicate("\n")[0]), os.getloadavg()[0]
        for name, status in workers.finished(*names).items():
            if (status["reason"] != "Stage2Failed") if name == culprit else (status["phase"] != "Merged"):
                raise RuntimeError(f"{name} ended wrongly: {status}")
        if set(hosted.git("ls-tree", "--name-only", "main").split()) != {"README.md", *names} - {culprit}:
            raise RuntimeError("the base does not hold exactly the good changes")
        drained = Drain(turns, len(hosted.history()) - 1, load)
        progress(json.dumps(drained.row()))
        return drained
    finally:
        workers.kubectl("delete", "workers", *names, "--ignore-not-found", "--wait=false")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=16)
    parser.add_argument("--stage2", type=float, default=10, help="the seconds that Stage 2 sleeps")
    parser.add_argument("--batch", type=int, default=8)
    parser.add_argument("--bad", type=int, default=4, help="the bad change's place in the queue; 1 costs the most")
    parser.add_argument("--installed", action="store_true", help="use the running release, which must be idle")
    options = parser.parse_args()
    if not 1 <= options.bad <= options.workers:
        parser.error("--bad must be between 1 and --workers")

    with nullcontext(Cluster()) if options.installed else fresh_release() as cluster:
        queue = Workers(cluster), options.workers, options.stage2
        serial, good = drain(*queue, 1), drain(*queue, options.batch)
        one_bad = drain(*queue, options.batch, options.bad)

    rows = {"One at a time": serial, "Batches": good, "Batches, one bad": one_bad}
    print_table("Queue", {name: each.row() for name, each in rows.items()})
    overhead = sum(serial.holds) / options.workers - options.stage2
    speedup, speedup_one_bad = serial.seconds / good.seconds, serial.seconds / one_bad.seconds
    figures = {"overhead_s": overhead, "speedup": speedup, "speedup_one_bad": speedup_one_bad}
    met = [overhead <= MOST_OVERHEAD_S, speedup >= LEAST_SPEEDUP, speedup_one_bad >= LEAST_SPEEDUP_ONE_BAD]
    missed = [name for name, held in zip(figures, met, strict=True) if not held]
    finish({name: round(value, 2) for name, value in figures.items()} | vars(options), missed)


if __name__ == "__main__":
    main()
