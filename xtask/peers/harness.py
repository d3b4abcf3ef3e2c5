"""What every peer's script shares: its arguments, the timing rule and the reply."""

import contextlib
import json
import statistics
import sys
import time
from collections.abc import Callable
from typing import TypeVar

Answer = TypeVar("Answer")


def serve(job: Callable[..., tuple[float, object]]) -> None:
    """Calls `job` with the request's arguments, and prints the seconds and answer it returns."""
    # Peers print as they work, and standard output is for the reply alone.
    with contextlib.redirect_stdout(sys.stderr):
        seconds, answer = job(**json.loads(sys.argv[1]))
    print(json.dumps({"seconds": seconds, "answer": answer}))


def timed(work: Callable[[], Answer]) -> tuple[float, Answer]:
    """The median seconds of `work` and its last answer, by the rule that times Latentia."""
    rule = json.loads(sys.argv[2])
    times: list[float] = []
    while True:
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
        warm_up, *warm = times
        if warm_up > rule["slow_seconds"]:
            return warm_up, answer
        if len(warm) >= rule["least_runs"] and sum(warm) >= rule["least_seconds"]:
            return statistics.median(warm), answer
        # Or the next run would add its memory to this one's.
        del answer
