"""Runs in Mem0's environment: a JSON request on each line of input, and a JSON reply on each line of output.

Mem0 is a library, so only its own call is timed. It pays for no transport.
"""

import importlib
import json
import sys
import time


def main() -> None:
    replies, sys.stdout = sys.stdout, sys.stderr
    memory = importlib.import_module("mem0").Memory.from_config(json.loads(sys.argv[1]))
    for line in sys.stdin:
        method, arguments = json.loads(line)
        started = time.perf_counter()
        results = getattr(memory, method)(**arguments)["results"]
        seconds = time.perf_counter() - started
        print(json.dumps([[row["id"] for row in results], seconds]), file=replies, flush=True)


if __name__ == "__main__":
    main()
