"""Reading a numeric CSV file with pandas."""

import pandas as pd

from harness import serve, timed


def read(setting: str, table: str) -> tuple[float, object]:
    seconds, frame = timed(lambda: pd.read_csv(table, engine=setting))
    return seconds, frame.pow(2).sum().tolist()


if __name__ == "__main__":
    serve(read)
