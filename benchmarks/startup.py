"""How soon the local server is ready, how much memory it holds, and how long `--help`, `save` and `search` take.

Ready is the time from starting the process to a 200 from the deep `/health`, which needs the store and the embedder to
work. Each round starts on an empty data folder. Memory is the resident size of the server and its children after it
has then saved the project's docs and answered a question. The first round is not counted: it may download the embedder.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import psutil

from benchmarks.figures import finish

ROOT = Path(__file__).parents[1]
PTOLEMY = str(Path(sys.executable).with_name("ptolemy"))
ENV = {name: value for name, value in os.environ.items() if not name.startswith("PTOLEMY_")}
BARS = {"ready_s": 3.0, "resident_mib": 300.0, "help_ms": 300.0}


def resident_mib(pid: int) -> float:
    server = psutil.Process(pid)
    return sum(process.memory_info().rss for process in [server, *server.children(recursive=True)]) / 2**20


def serve_once(http: httpx.Client) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as data:
        started = time.perf_counter()
        command = [PTOLEMY, "serve", "--data", data, "--port", "0", "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=ENV) as server:
            try:
                assert server.stdout
                line = server.stdout.readline() or sys.exit("the server did not start; `ptolemy doctor` says why")
                url = json.loads(line)["url"]
                http.get(f"{url}/health").raise_for_status()
                figures = {"ready_s": time.perf_counter() - started, "resident_at_start_mib": resident_mib(server.pid)}
                run("ingest", "README.md", "docs", "--url", url)
                http.post(f"{url}/chat", json={"query": "What is a Brain?"}).raise_for_status()
                figures["resident_mib"] = resident_mib(server.pid)
                for place, where in (("folder", ["--data", data]), ("url", ["--url", url])):
                    for name in ("save", "search"):
                        figures[f"{name}_{place}_ms"] = run(name, "A Brain sleeps.", "-p", "default", *where) * 1000
                return figures
            finally:
                server.terminate()


def run(*args: str) -> float:
    started = time.perf_counter()
    subprocess.run([PTOLEMY, *args], stdout=subprocess.DEVNULL, cwd=ROOT, env=ENV, check=True)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    count = parser.parse_args().rounds
    with httpx.Client(timeout=60, trust_env=False) as http:
        rounds = [serve_once(http) | {"help_ms": run("--help") * 1000} for _ in range(count + 1)][1:]

    medians = {name: round(statistics.median(each[name] for each in rounds), 2) for name in rounds[0]}
    for name, median in medians.items():
        bar = f"bar {BARS[name]:g}" if name in BARS else ""
        print(f"{name:22} median {median:7.2f}  worst {max(each[name] for each in rounds):7.2f}  {bar}")
    missed = [name for name, bar in BARS.items() if medians[name] > bar]
    finish({**medians, "rounds": count, "bars": BARS}, missed)


if __name__ == "__main__":
    main()
