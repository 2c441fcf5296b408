"""What keeps a grid's comparisons fair, found without training."""

import json
import sys
from pathlib import Path

import pytest
from allennlp.common import Registrable

from allennlp_slu.corpus import named_data
from allennlp_slu.errors import SluError
from allennlp_slu.modules import Fuser
from allennlp_slu.predictors.archives import import_packages
from allennlp_slu.research.experiments.comparison import compare
from allennlp_slu.research.experiments.fairness import check_grid
from allennlp_slu.research.experiments.folder import cell_folders
from allennlp_slu.research.experiments.grid import Cell, Grid
from allennlp_slu.research.experiments.table import markdown
from allennlp_slu.training.configs import evaluated
from tests.running import slu_command

FILES = {"train": ["a", "b"], "dev": ["c", "d"], "test": ["e", "f", "g"], "all": ["a", "E", "f"]}
BASE = """(import 'allennlp_slu/recipe.libsonnet') + {
  train_data_path: 'train.csv', validation_data_path: 'dev.csv', test_data_path: 'test.csv'}"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, texts in (FILES | {"copy": FILES["test"][::-1]}).items():
        Path(f"{name}.csv").write_text("text,intent\n" + "".join(f"{t},x\n" for t in texts))


def results(changes, both="{}"):
    configs = {"plain": f"{BASE} + {both}", "new": f"{BASE} + {both} + {changes}"}
    grid = Grid([1], {"toy": {name: evaluated(each) for name, each in configs.items()}}, "plain")
    scores = {"dev": {"intent_accuracy": 0.5}, "test": {"intent_accuracy": 0.5}}
    return compare(grid, {("toy", name, 1): scores for name in configs}, check_grid(grid))


def test_test_rows_that_were_seen_are_counted():
    compared = results("{train_data_path: 'all.csv'}")
    methods = compared["data"]["toy"]["methods"]
    assert methods["plain"]["overlap"] == {"test": 3, "train": 0, "validation": 0}
    assert methods["new"]["overlap"] == {"test": 3, "train": 2, "validation": 0}
    assert "- toy / new: Of the 3 test rows, the training data has 2," in markdown(compared)
    table = markdown(results("{epochs:: 1}", both="{validation_data_path: 'test.csv'}"))
    assert "- toy / plain, new: Of the 3 test rows, the validation data has 3," in table


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ("{test_data_path: 'all.csv'}", "plain and new have different test data"),
        ("{validation_data_path: 'test.csv'}", "different validation data: dev.csv and test.csv"),
        ("{dataset_reader: 'other', test_data_path: 'all.csv'}", "different test data"),
        ("{fuser:: 'gate'}", "plain and new would train equal configs"),
        ("{seed:: 5}", "would train equal configs"),
    ],
)
def test_an_unfair_grid_is_refused(changes, message):
    with pytest.raises(SluError, match=message):
        results(changes)


def test_methods_are_equal_if_auto_drops_what_sets_them_apart(sentence_bert):
    with pytest.raises(SluError, match="equal configs"):
        results("{syntax:: true}", both=f"{{method:: 'auto', encoder:: '{sentence_bert}'}}")


@pytest.mark.parametrize(
    "changes",
    ["{test_data_path: 'copy.csv'}", "{dataset_reader: 'x', test_data_path: './test.csv'}"],
)
def test_the_same_rows_under_another_name_are_compared(changes):
    assert markdown(results(changes)).endswith("| new | 1 | 50.0 | +0.0 | 50.0 | +0.0 |\n")


def test_no_difference_is_shown_where_one_path_gives_other_rows():
    table = markdown(results("{dataset_reader+: {max_instances: 2}}"))
    assert "| new | 1 | 50.0 | +0.0 | 50.0 |  |" in table
    assert "- toy / new: The test rows are not those of plain" in table
    left_out = "{method:: 'examples', validation_data_path: null}"
    assert "| new | 1 | 50.0 |  | 50.0 | +0.0 |" in markdown(results(left_out))


@pytest.mark.parametrize("path", ["trian.csv", "train.csv#dve", "slu://atsi/train"])
def test_a_wrong_path_is_found_before_anything_is_fetched_or_written(path, monkeypatch):
    monkeypatch.setattr(named_data, "find", lambda _: pytest.fail("It would download."))
    methods = f"a: {BASE} + {{train_data_path: 'slu://atis/train'}}, "
    methods += f"b: {BASE} + {{train_data_path: '{path}'}}"
    Path("grid.jsonnet").write_text(f"{{seeds: [1], data: {{toy: {{{methods}}}}}}}")
    result = slu_command("experiment", "grid.jsonnet", "-o", "out")
    assert (result.code, "Error: toy / b: " in result.err) == (1, True), result.err
    assert not Path("out").exists()


PART = "from allennlp_slu.modules import Fuser\n@Fuser.register({!r})\nclass Part(Fuser): pass\n"
CODE = {
    "mine/__init__.py": "from mine import one, two\n",
    "mine/one.py": "from my_sizes import WIDTH\n" + PART.format("one"),
    "mine/two.py": PART.format("two"),
    "mine/patches.py": "PATCHED = True\n",
    "my_sizes.py": "WIDTH = 1\n",
}
FUSERS = ["dcfm", "one", "two", "mine.two.Part"]


@pytest.fixture
def folders(tmp_path, monkeypatch):
    """Finished cells, one for each of `FUSERS`."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(Registrable._registry, Fuser, {**Registrable._registry[Fuser]})
    Path("mine").mkdir()
    for name, text in CODE.items():
        Path(name).write_text(text)
    Path(".allennlp_plugins").write_text("mine\nallennlp_slu\n")
    import_packages([])
    cells = [Cell("toy", name, 1, {"fuser": name}) for name in FUSERS]
    for folder in cell_folders(tmp_path, cells):
        folder.begin()
        folder.finish({"epochs": 1})
    yield lambda: cell_folders(tmp_path, cells)
    for name in ["mine", "mine.one", "mine.two", "mine.patches", "my_sizes"]:
        del sys.modules[name]


def stale_after(file, addition, folders):
    Path(file).write_text(CODE[file] + addition)
    return [each.cell.method for each in folders() if each.scores() is None]


@pytest.mark.parametrize(
    ("file", "addition", "stale"),
    [
        ("mine/two.py", "X = 1", ["two", "mine.two.Part"]),
        ("my_sizes.py", "WIDTH = 2", ["one"]),
        ("mine/patches.py", "X = 1", FUSERS),
        ("mine/two.py", "# A comment.", []),
        ("mine/__init__.py", "import json", []),
    ],
)
def test_an_edit_costs_only_the_cells_that_use_that_code(folders, file, addition, stale):
    assert stale_after(file, addition, folders) == stale


def test_cells_with_no_record_of_code_are_done_until_the_next_edit(folders):
    for file in Path("cells").rglob("code.json"):
        assert "mine.patches" in json.loads(file.read_text())
        file.unlink()
    assert stale_after("my_sizes.py", "WIDTH = 2", folders) == []
    for folder in folders():
        folder.adopt_code()
    assert stale_after("my_sizes.py", "WIDTH = 3", folders) == ["one"]
