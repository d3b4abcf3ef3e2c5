"""What the command line prints as notes."""

import sys
import warnings
from types import FrameType


class LatentiaWarning(UserWarning):
    """A result came back, but something about it or its input deserves a look."""


class ConvergenceWarning(LatentiaWarning):
    """A fit stopped short of its tolerance, or Markov chains had not mixed."""


def warn(message: str, category: type[Warning] = LatentiaWarning) -> None:
    """Warns at the line that called into this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
