"""The examples in the docstrings and the manual, and the stubs."""

import ast
import doctest
import inspect
from pathlib import Path

import numpy as np
import pytest

import latentia
from latentia import _latentia

CRATE = Path(__file__).parents[1]
PUBLIC = [name for name in latentia.__all__ if not name.startswith("_")]


def run(tests: list[doctest.DocTest]) -> int:
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
    assert sum(runner.run(test).failed for test in tests) == 0
    return runner.tries


@pytest.mark.parametrize("name", PUBLIC)
def test_docstring(name: str) -> None:
    member = getattr(latentia, name)
    assert member.__doc__
    tried = run(doctest.DocTestFinder().find(member, globs={"np": np, "latentia": latentia}))
    assert tried or not inspect.isfunction(member) or name == "set_threads"


@pytest.mark.parametrize("page", ["README.md", "../../docs/python.md", "the package's docstring"])
def test_page(page: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    if page.startswith("..") and not (CRATE / "../../docs").is_dir():
        pytest.skip("the source distribution does not hold the manual")
    text = (CRATE / page).read_text("utf-8") if page.endswith(".md") else str(latentia.__doc__)
    monkeypatch.chdir(tmp_path)
    assert run([doctest.DocTestParser().get_doctest(text.replace("```", ""), {}, page, page, 0)])


def test_the_stubs_match_the_extension() -> None:
    def check(owner: object, body: list[ast.stmt]) -> None:
        named = {
            node.name: node for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)
        }
        found = {name for name in vars(owner) if not name.startswith("_") and not name.isupper()}
        assert found == {name for name in named if not name.startswith("_")}
        for name in found:
            node, member = named[name], getattr(owner, name)
            if isinstance(node, ast.ClassDef):
                check(member, node.body)
            elif callable(member):
                assert [arg.arg for arg in node.args.args] == [
                    *inspect.signature(member).parameters
                ]

    stub = Path(latentia.__file__).with_name("_latentia.pyi")
    check(_latentia, ast.parse(stub.read_text("utf-8")).body)
