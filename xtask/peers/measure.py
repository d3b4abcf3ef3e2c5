"""Runs a command, and prints its output, wall time and peak memory as JSON.

Usage: measure.py SECONDS_ALLOWED COMMAND...

A child's peak memory starts at that of its parent, so commands are launched from this small
process and not from the one that holds the benchmark's inputs.
"""

import json
import resource
import subprocess
import sys
import threading
import time


def main() -> None:
    allowed, command = float(sys.argv[1]), sys.argv[2:]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        # A timeout on `communicate` would poll, and so blur short times.
        deadline = threading.Timer(allowed, child.kill)
        deadline.daemon = True
        deadline.start()
        output, _ = child.communicate()
    seconds = time.perf_counter() - start

    if seconds >= allowed:
        sys.exit(f"not finished after {allowed:g} s")
    if child.returncode != 0:
        sys.exit(1 if child.returncode > 0 else f"ended by signal {-child.returncode}")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    peak_bytes = peak if sys.platform == "darwin" else peak * 1024
    print(json.dumps({"seconds": seconds, "peak_bytes": peak_bytes, "answer": output}))


if __name__ == "__main__":
    main()
