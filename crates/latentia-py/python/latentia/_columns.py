"""A table's column names and scaling."""

from typing import Literal, TypeAlias

from ._inputs import Floats, Table, column_names, is_frame
from ._latentia import Columns
from ._warnings import warn

Scale: TypeAlias = Literal["auto", "standard", "none"]
Similarity: TypeAlias = Literal["cosine", "linear", "rbf", "precomputed"]


def describe(
    table: Table, matrix: Floats, scale: Scale = "none", similarity: Similarity | None = None
) -> Columns:
    """The columns of `table`, whose values are `matrix`.

    Under "auto" a data frame is treated as the command line treats a text table.
    """
    if scale == "standard" and similarity == "precomputed":
        raise ValueError("a precomputed kernel cannot be standardised")
    if scale == "auto" and (similarity == "precomputed" or not is_frame(table)):
        scale = "none"
    columns = Columns(matrix, {"names": column_names(table), "scale": scale})
    if scale == "auto" and columns.is_scaled:
        warn(
            "the columns seem to be in different units, so they were standardised; "
            'say which you want with scale="standard" or scale="none"'
        )
    return columns
