from typing import Any

import numpy as np
import pandas as pd
import pytest

import latentia

TABLE = np.random.default_rng(1).normal(size=(40, 12))
SCORES = np.random.default_rng(2).normal(size=40)


def by_determinants(k: int, diversity: float, window: int) -> list[int]:
    unit = TABLE / np.linalg.norm(TABLE, axis=1, keepdims=True)
    relevance = (1 - diversity) * (SCORES - SCORES.mean()) / SCORES.std()
    picks: list[int] = []

    def gain(item: int) -> Any:
        rows = unit[[*picks[1 - window :], item]]
        return relevance[item] + diversity * np.linalg.slogdet(rows @ rows.T)[1]

    for _ in range(k):
        picks.append(max((item for item in range(40) if item not in picks), key=gain))
    return picks


@pytest.mark.parametrize("diversity", [0.0, 0.5, 0.9])
@pytest.mark.parametrize("window", [None, 3])
def test_picks_follow_the_rule(diversity: float, window: int | None) -> None:
    picks = latentia.select(TABLE, 10, SCORES, diversity, window=window)
    assert picks.dtype == np.intp
    assert picks.tolist() == by_determinants(10, diversity, window or 99)


def test_details_tell_where_the_rank_ran_out() -> None:
    selection = latentia.select(TABLE, 20, stop_at_rank=True, include=[5], details=True)
    assert (selection.indices[0], len(selection.gains), selection.rank_reached) == (5, 12, 12)


def test_labels_line_up_scores_and_queries() -> None:
    frame = pd.DataFrame(TABLE, index=[f"row {at}" for at in range(40)]).add_prefix("column ")
    scores, expected = pd.Series(SCORES, frame.index), latentia.select(TABLE, 5, SCORES).tolist()
    assert latentia.select(frame, 5, scores[::-1]).tolist() == expected
    cheap = latentia.select(frame.assign(price=-scores), 5, "price", lower_is_better=True)
    assert cheap.tolist() == expected
    for query in (frame.iloc[7][::-1], frame.iloc[[7], ::-1], TABLE[7:8]):
        assert latentia.select(frame, 1, query=query).tolist() == [7]


def test_labels_that_match_in_part_are_refused() -> None:
    frame = pd.DataFrame(TABLE, index=range(100, 140)).add_prefix("column ")
    with pytest.raises(ValueError, match="query: its labels"):
        latentia.select(frame, 1, query=frame.iloc[7][::-1].rename({"column 3": "colunm 3"}))
    with pytest.raises(ValueError, match="scores: its labels"):
        latentia.select(frame, 1, pd.Series(SCORES, range(101, 141)))
    counted = latentia.select(frame.set_axis(range(0, 80, 2)), 5, pd.Series(SCORES))
    assert counted.tolist() == latentia.select(TABLE, 5, SCORES).tolist()


def test_a_column_of_embeddings_is_a_table() -> None:
    expected = latentia.select(TABLE, 5, SCORES).tolist()
    for cells in (list(TABLE), TABLE.tolist()):
        frame = pd.DataFrame({"embedding": cells, "score": SCORES})
        assert latentia.select(frame["embedding"], 5, frame["score"][::-1]).tolist() == expected
    with pytest.raises(ValueError, match="of one length"):
        latentia.select(pd.Series([[1.0, 2.0], None]), 1)


def test_a_frame_in_mixed_units_is_standardised() -> None:
    frame = pd.DataFrame(TABLE * np.logspace(0, 6, 12))
    standard = ((frame - frame.mean()) / frame.std(ddof=0)).to_numpy()
    expected = latentia.select(standard, 8, query=standard[3], similarity="rbf")
    with pytest.warns(latentia.LatentiaWarning, match="standardised") as caught:
        picks = latentia.select(frame, 8, query=frame.iloc[3], similarity="rbf")
    assert caught[0].filename == __file__
    assert picks.tolist() == expected.tolist()
    raw = latentia.select(frame, 8, query=frame.iloc[3], similarity="rbf", scale="none")
    assert raw.tolist() != expected.tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": -1}, "k is -1"),
        ({"k": 10**30}, "too large"),
        ({"k": 41}, "41"),
        ({"diversity": 2}, "diversity is 2"),
        ({"diversity": np.nan}, "diversity is NaN"),
        ({"scores": SCORES[1:]}, "39"),
        ({"scores": np.where(SCORES > 1, np.nan, SCORES)}, "NaN"),
        ({"scores": SCORES, "query": TABLE[0]}, "not both"),
        ({"query": [1.0]}, "12"),
        ({"include": [40]}, "40"),
        ({"include": [-1]}, "negative"),
        ({"include": SCORES > 1}, "mask"),
        ({"similarity": "jaccard"}, "one of cosine"),
        ({"similarity": "precomputed"}, "square"),
        ({"bandwidth": 1.0}, "rbf"),
        ({"scale": "log"}, "one of auto"),
        ({"window": 0}, "window"),
    ],
)
def test_bad_settings_are_named(options: dict[str, Any], message: str) -> None:
    options = {"k": 3, **options}
    with pytest.raises(ValueError, match=message):
        latentia.select(TABLE, **options)
