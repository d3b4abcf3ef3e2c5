"""Writing a data frame as CSV, with pandas itself or through pyarrow."""

import numpy as np
import pandas as pd

from harness import serve, timed


def write(setting: str, array: str, output: str) -> tuple[float, object]:
    frame = pd.DataFrame(np.load(array)).add_prefix("x")
    if setting == "to_csv":
        seconds, _ = timed(lambda: frame.to_csv(output, index=False))
    else:
        # Imported here, so that the other setting runs without it.
        from pyarrow import Table, csv

        seconds, _ = timed(lambda: csv.write_csv(Table.from_pandas(frame), output))
    return seconds, None


if __name__ == "__main__":
    serve(write)
