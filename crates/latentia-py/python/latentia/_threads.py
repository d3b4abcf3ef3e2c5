"""How many cores the libraries use."""

from . import _latentia


def set_threads(count: int | None) -> None:
    """Limits the threads of every later call. Results do not depend on their number.

    None restores the default, which is `RAYON_NUM_THREADS` or else one for each core.
    """
    _latentia.set_threads(count)


def get_threads() -> int:
    """The most threads that a call uses.

    >>> latentia.get_threads() >= 1
    True
    """
    return _latentia.get_threads()
