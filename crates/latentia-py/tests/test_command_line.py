"""The package and the command give one answer, and read each other's models.

`LATENTIA_BIN` names the command. Without it, `latentia` is looked for on the path.
"""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from scipy.io import wavfile

import latentia

PROGRAM = shutil.which(os.environ.get("LATENTIA_BIN", "latentia"))
PROGRAM = PROGRAM and str(Path(PROGRAM).resolve())
TABLE = np.random.default_rng(0).laplace(size=(300, 4))
FRAME = pd.DataFrame(np.abs(TABLE) * [1, 3, 1000, 1], columns=["rooms", "age", "price", "größe"])
pytestmark = [
    pytest.mark.skipif(not (PROGRAM or "LATENTIA_BIN" in os.environ), reason="no latentia command"),
    pytest.mark.filterwarnings("ignore::latentia.LatentiaWarning"),
]


@pytest.fixture(autouse=True)
def inputs(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    np.save("table.npy", TABLE)
    FRAME.to_csv("frame.csv", index=False)


def command(line: str) -> Any:
    assert PROGRAM, "LATENTIA_BIN names no program"
    done = subprocess.run([PROGRAM, *shlex.split(line), "--json"], capture_output=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def assert_same(result: object, printed: dict[str, Any], but: str = "") -> None:
    """Each field of the result is the JSON key of that name."""
    for name, value in vars(result).items():
        if value is not None and name not in but.split():
            expected = printed[name]
            if np.asarray(value).dtype.kind == "f":
                np.testing.assert_allclose(value, expected, 1e-9, 1e-12, err_msg=name)
            else:
                np.testing.assert_equal(value, expected, err_msg=name)


def test_selections_and_scores() -> None:
    assert_same(latentia.select(TABLE, 4, details=True), command("select table.npy -k 4"))
    assert_same(
        latentia.select(FRAME, 9, "age", lower_is_better=True, similarity="rbf", details=True),
        command("select frame.csv -k 9 --score-column age --lower-is-better --similarity rbf"),
    )
    assert_same(latentia.outliers(FRAME, details=True), command("outliers frame.csv --top 300"))


@pytest.mark.parametrize("power", [1, 2])
def test_draws(power: int) -> None:
    dpp = latentia.Dpp.from_features(TABLE).condition([7], [8])
    assert_same(
        dpp.sample(3, 5, power=power, seed=11, details=True),
        command(
            f"sample table.npy -k 3 --draws 5 --include 7 --exclude 8 --power {power} --seed 11"
        ),
    )


def test_designs_and_ellipsoids() -> None:
    assert_same(latentia.ellipsoid(TABLE), command("ellipsoid table.npy"))
    assert_same(
        latentia.design(TABLE, 9, criterion="a", fixed=[3, 17], no_repeats=True, seed=4),
        command("design table.npy -k 9 --criterion a --fixed 3,17 --no-repeats --seed 4"),
        but="runs",
    )
    assert_same(latentia.design(FRAME, 8), command("design frame.csv -k 8"), but="runs")
    assert_same(
        latentia.design({"temp": (150, 200), "cat": ["A", "B"]}, 8, terms="quadratic"),
        command("design --factor temp=150:200 --factor cat=A,B -k 8 --terms quadratic"),
    )


def test_matrices() -> None:
    network = latentia.fever(TABLE, dale=True, details=True)
    assert_same(network, command("fever table.npy --dale -o out.npy"), but="weights excitation")
    np.testing.assert_allclose(network.weights, np.load("out.npy"), atol=1e-12)
    completion = latentia.complete(FRAME, details=True)
    assert_same(completion, command("complete frame.csv -o out.npy"), but="factor private")
    np.testing.assert_allclose(completion.covariance, np.load("out.npy"))
    np.save("square.npy", square := np.abs(TABLE[:36].reshape(12, 12)))
    printed = command("permanent square.npy --method estimate --seed 3")
    assert_same(latentia.permanent(square, "estimate", seed=3), printed, but="value")
    assert latentia.permanent(square) == pytest.approx(
        float(command("permanent square.npy")["value"])
    )


def test_voices(rng: np.random.Generator) -> None:
    voices = rng.normal(size=(24_000, 2)) * np.repeat(rng.random((12, 2)) ** 4, 2000, axis=0)
    wavfile.write("mix.wav", 8000, mixture := (voices @ [[0.1, 0.06], [0.05, 0.1]]).astype("f4"))
    result, printed = (
        latentia.separate(mixture, 8000, details=True),
        command("separate mix.wav -o ."),
    )
    assert_same(result, printed, but="sources")
    np.testing.assert_array_equal(result.sources.T, [wavfile.read(f)[1] for f in printed["files"]])


@pytest.mark.parametrize(
    ("estimator", "line"),
    [
        (latentia.ICA(), "ica frame.csv -o out.npy --save-model theirs"),
        (
            latentia.NNSAE(3, random_state=5),
            "parts frame.csv --units 3 --double --seed 5 -o theirs",
        ),
        (latentia.Nystrom(20), "nystrom frame.csv -k 20 --save-model theirs"),
    ],
    ids=["ica", "parts", "nystrom"],
)
def test_models_of_tables(estimator: Any, line: str) -> None:
    new = FRAME[:20] * 1.1
    expected = estimator.fit(FRAME).transform(new)
    command(line)
    loaded = type(estimator).load("theirs")
    assert list(loaded.feature_names_in_) == list(FRAME)
    np.testing.assert_allclose(loaded.transform(new), expected, atol=1e-9)

    estimator.save("ours")
    new.iloc[:, ::-1].to_csv("new.csv", index=False)
    command("apply ours new.csv -o out.npy")
    np.testing.assert_allclose(np.load("out.npy"), expected, atol=1e-9)


def test_single_precision_parts_resume_in_either() -> None:
    np.save("rows.npy", rows := np.abs(TABLE).astype(np.float32))
    command("parts rows.npy --units 3 -o theirs")
    loaded = latentia.NNSAE.load("theirs")
    assert loaded.components_.dtype == np.float32
    np.testing.assert_array_equal(loaded.components_, latentia.NNSAE(3).fit(rows).components_)
    loaded.partial_fit(np.abs(TABLE)).save("ours")
    assert command("parts rows.npy --resume ours -o next")["precision"] == "f32"


def test_models_of_baskets(rng: np.random.Generator) -> None:
    goods = ["whole milk", "tea", "flour", "eggs", "jam", "salt", *"abcdefg"]
    baskets = [rng.choice(goods, rng.integers(1, 4), replace=False).tolist() for _ in range(200)]
    Path("baskets.txt").write_text("\n".join(map(",".join, baskets)))
    dpp = latentia.Dpp.from_baskets(baskets, test=baskets)
    assert_same(dpp.fit, command("learn baskets.txt --test baskets.txt -o theirs"))
    dpp.save("ours")
    assert Path("ours").read_bytes() == Path("theirs").read_bytes()
    best = latentia.Dpp.load("theirs").recommend(["whole milk"], details=True)
    assert_same(best, command("recommend ours --basket 'whole milk'"))


def test_models_of_text() -> None:
    text = "the quick brown fox jumps over the lazy dog, naïvely. " * 40
    Path("text.txt").write_text(text, "utf-8")
    memory = latentia.PredictiveMemory()
    assert_same(memory.learn(text), command("predict text.txt -o theirs"), but="curve")
    memory.save("ours")
    printed = command("predict --model ours --generate 60 --prompt 'the ' --seed 2")
    assert (
        latentia.PredictiveMemory.load("theirs").generate(60, "the ", seed=2)
        == printed["generated"]
    )
