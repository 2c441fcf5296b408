"""The comparison tables of docs/papers.md are those of the committed score files."""

import json
import runpy

import pytest

from allennlp_slu.research.experiments.grid import read_grid
from tests import tiny

BENCHMARKS = tiny.CONFIGS.parent / "benchmarks"
SCRIPT = runpy.run_path(str(BENCHMARKS / "comparisons.py"))
PAGE = SCRIPT["PAGE"].read_text("utf-8")


def test_the_page_is_up_to_date():
    assert SCRIPT["page"]() == PAGE, "Run: python benchmarks/comparisons.py"


@pytest.mark.parametrize("path", sorted(BENCHMARKS.glob("scores/*.json")), ids=lambda p: p.stem)
def test_scores_are_shown_and_belong_to_their_grid(path):
    assert f"<!-- {path.stem} -->" in PAGE
    grid = read_grid(str(tiny.CONFIGS / f"grids/{path.stem}.jsonnet"))
    scored = {
        (data, method, cell["seed"]): cell["epochs"]
        for data, each in json.loads(path.read_text())["data"].items()
        for method, row in each["methods"].items()
        for cell in row["cells"]
    }
    assert scored == {cell[:3]: cell.config["trainer"]["num_epochs"] for cell in grid.cells()}
