"""The permanent of a dense matrix, by thewalrus, qc-permanent or exqalibur."""

from collections.abc import Callable
from functools import partial

import numpy as np

from harness import serve, timed


def routine(setting: str, is_complex: bool) -> Callable[..., complex]:
    """Imports only the library that is asked for, so that its memory is its own."""
    library, method = setting.split()
    if library == "thewalrus":
        import thewalrus

        return partial(thewalrus.perm, method=method)
    if library == "qc-permanent":
        import permanent

        return partial(getattr(permanent, method))
    import exqalibur

    return partial(exqalibur.permanent_cx if is_complex else exqalibur.permanent_fl, ptype=method)


def run(setting: str, table: str, calls: int) -> tuple[float, object]:
    matrix = np.ascontiguousarray(np.loadtxt(table, delimiter=",", dtype=complex))
    is_complex = bool(matrix.imag.any())
    entries = matrix if is_complex else matrix.real.copy()
    find = routine(setting, is_complex)
    seconds, values = timed(lambda: [find(entries) for _ in range(calls)])
    return seconds / calls, [values[0].real, values[0].imag]


if __name__ == "__main__":
    serve(run)
