"""The `experiment` command, with real processes."""

import json
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

import allennlp_slu
from allennlp_slu.research.experiments.folder import CellFolder, cell_folders, opened
from allennlp_slu.research.experiments.grid import Cell
from tests import tiny
from tests.running import BIN, slu_command, train, warm_process, warm_start

TROUBLE = """
import os, pathlib, signal, time
from allennlp.training.callbacks import TrainerCallback

@TrainerCallback.register("crash")
class Crash(TrainerCallback):
    def on_start(self, trainer, **_):
        os.kill(os.getpid(), signal.SIGKILL)

@TrainerCallback.register("linger")
class Linger(TrainerCallback):
    def on_epoch(self, trainer, epoch, **_):
        if epoch == 1 and not pathlib.Path("lingering").exists():
            pathlib.Path("pid").write_text(str(os.getpid()))
            pathlib.Path("pid").rename("lingering")
            time.sleep(200)
"""


@pytest.fixture
def grid(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("trouble.py").write_text(TROUBLE)

    def write(seeds=(1, 2), more="{}", **methods):
        rows = ", ".join(f"{name}: {config}" for name, config in methods.items())
        text = f"{{seeds: {list(seeds)}, baseline: 'plain', data: {{trec: {{{rows}}}}}}} + {more}"
        Path("grid.jsonnet").write_text(text)
        return "experiment", "grid.jsonnet", "-o", "out"

    return write


def cells(folder="out", name="trec"):
    """The scores of each method, by seed."""
    data = json.loads(Path(folder, "results.json").read_text())["data"][name]
    return {name: row["cells"] for name, row in data["methods"].items()}


def test_a_grid_runs_past_failures_and_then_reruns_only_what_changed(grid, config, bert, parser):
    plain = config("{syntax:: false}")
    command = grid(
        plain=plain,
        crashing=config("{trainer+: {callbacks: [{type: 'crash'}]}}"),
        misspelt=config("{fuser:: 'dfcm'}"),
        sat=config("{}"),
        seeds=[7],
    )
    result = warm_process(
        "allennlp-slu", *command, "--devices", "cpu,cpu", "--include-package", "trouble"
    )
    assert (result.code, "2 of the cells failed" in result.err) == (1, True)
    assert "Traceback" not in result.err
    first = cells()
    assert "out of memory" in first["crashing"][0]["error"]
    assert "dfcm" in first["misspelt"][0]["error"]
    assert "| misspelt | 0 of 1, 1 failed |" in result.out
    assert Path("out/results.md").read_text() in result.out
    assert Path("out/results.png").read_bytes().startswith(b"\x89PNG")
    kept = sorted(each.name for each in Path("out/cells/trec/sat/seed-7").iterdir())
    assert kept == [
        "code.json",
        "config.json",
        "data_record.json",
        "log.txt",
        "predictions.jsonl",
        "scores.json",
    ]
    assert not list(Path("out").rglob("*.th"))

    stock = tiny.shrunk("composition/basic_classifier.jsonnet", bert, parser)
    stock += f""" + {{
      train_data_path: '{tiny.SAMPLE}/dev.jsonl', validation_data_path: self.train_data_path,
      test_data_path: self.train_data_path,
    }}"""
    longer = config("{epochs:: 2}")
    home = f"{{data+: {{home: {{plain: {stock}}}}}}}"
    result = warm_process("allennlp-slu", *grid(plain=plain, sat=longer, seeds=[7], more=home))
    assert (result.code, "3 cells: 1 done, 2 to run" in result.err) == (0, True), result.err
    second = cells()
    assert second["plain"] == first["plain"]
    assert second["sat"][0]["epochs"] == 2
    assert "accuracy" in cells(name="home")["plain"][0]["test"]
    assert "label" in tiny.read_jsonl(Path("out/cells/home/plain/seed-7/predictions.jsonl"))[0]

    # That cell came second in its process, and is still the run that its seed gives alone.
    train(f"{longer} + {{seed:: 7}}", Path("alone").absolute())
    alone = json.loads(Path("alone/metrics.json").read_text())
    assert second["sat"][0]["test"]["loss"] == pytest.approx(alone["test_loss"], abs=1e-6)
    assert second["sat"][0]["dev"]["loss"] == pytest.approx(alone["best_validation_loss"], abs=1e-6)
    answers = tiny.read_jsonl(Path("out/cells/trec/sat/seed-7/predictions.jsonl"))
    labels = tiny.ROOT / "fixtures/benchmarks/phoneme_bert/trec6/test/labels.classification.txt"
    right = [a["intent"] == b for a, b in zip(answers, labels.read_text().split(), strict=True)]
    assert sum(right) / len(right) == alone["test_intent_accuracy"]
    # Confidences show what a tiny model's intents hide, such as dropout that was left on.
    frames = map(allennlp_slu.load("alone").parse, (answer["text"] for answer in answers))
    assert [answer["ranking"][0]["confidence"] for answer in answers] == pytest.approx(
        [frame.ranking[0].confidence for frame in frames], abs=1e-5
    )


def test_a_cell_is_done_only_while_its_rows_are_unchanged(tmp_path):
    data = tmp_path / "data.csv"
    cell = Cell("mine", "plain", 1, {"dataset_reader": "slu", "train_data_path": str(data)})

    def folder_with(content):
        data.write_text(content)
        return cell_folders(tmp_path, [cell])[0]

    first = folder_with("text,intent\nhello,greet\n")
    first.begin()
    first.finish({"epochs": 1})
    assert folder_with("text;intent\r\nhello;greet\r\n").scores() == {"epochs": 1}
    assert folder_with("text,intent\nhello,leave\n").scores() is None


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_killed_experiment_leaves_no_process_and_resumes_within_its_cell(grid, config):
    lingering = config("{syntax:: false, epochs:: 3, trainer+: {callbacks: [{type: 'linger'}]}}")
    twice = grid(plain=lingering, same=lingering, seeds=[1], more="{repeats: ['same']}")
    command = [*twice, "--include-package", "trouble"]
    with warm_start("allennlp-slu", *command):
        wait_until(Path("lingering").exists)
        assert "Another experiment is running" in slu_command(*command).err
    wait_until(lambda: not is_running(Path("lingering").read_text()))
    assert warm_process("allennlp-slu", *command).code == 0
    assert "resuming after epoch 1" in Path("out/cells/trec/plain/seed-1/log.txt").read_text()
    (resumed,), (whole,) = cells().values()
    assert (resumed["dev"], resumed["test"]) == (whole["dev"], whole["test"])


def test_an_interrupted_experiment_says_only_how_to_resume(grid, config):
    lingering = config("{syntax:: false, epochs:: 3, trainer+: {callbacks: [{type: 'linger'}]}}")
    command = [BIN / "allennlp-slu", *grid(plain=lingering), "--include-package", "trouble"]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            wait_until(Path("lingering").exists)
        finally:
            process.send_signal(signal.SIGINT)
        assert process.communicate()[1].endswith("To resume, run the same command.\n")


def test_the_guides_own_parts_run_in_a_grid_outside_a_clone(bert, parser, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = tiny.ROOT / "examples/own_parts"
    shutil.copy(example / "my_parts.py", tmp_path)
    shutil.copy(example / "grid.jsonnet", tmp_path / "copied.jsonnet")
    small = f"encoder:: '{bert}', epochs:: 1, parser:: {{type: 'spacy', model: '{parser}'}}"
    (tmp_path / "grid.jsonnet").write_text(f"""
      local grid = import 'copied.jsonnet';
      local home = std.mapWithKey(function(_, config) config {{{small}}}, grid.data.home);
      grid {{seeds: [1], data: {{home: home}}}}""")
    command = ["experiment", "grid.jsonnet", "-o", "out", "--include-package", "my_parts"]
    result = warm_process("allennlp-slu", *command, forks=False)
    assert (result.code, "Warning" in result.err) == (0, False), result.err
    found = cells(tmp_path / "out", "home")
    assert list(found) == ["dcfm", "cosine", "residual"]
    assert len({cell["test"]["loss"] for each in found.values() for cell in each}) == 3
    stored = {
        name: json.loads(Path(f"out/cells/home/{name}/seed-1/code.json").read_text())
        for name in found
    }
    assert [list(each) for each in stored.values()] == [[], ["my_parts"], ["my_parts"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{seeds: [1], data: {a: {b: C}", "grid.jsonnet"),
        ("C + {model: {}}", "a grid is {seeds"),
        ("[]", "a grid is {seeds"),
        ("{seed: [1], data: {a: {b: C}}}", "unknown key `seed`"),
        ("{seeds: 3, data: {a: {b: C}}}", "must list whole numbers"),
        ("{seeds: [-1], data: {a: {b: C}}}", "must list whole numbers"),
        ("{seeds: [1, 1], data: {a: {b: C}}}", "repeats a seed"),
        ("{seeds: [1], repeats: 'b', data: {a: {b: C}}}", "`repeats` must list"),
        ("{seeds: [1], data: {a: {b: C, c: C {random_seed: 2}}}}", "b and c would train equal"),
        ("{seeds: [1], data: {a: {}}}", "`data.a` must be an object"),
        ("{seeds: [1], data: {a: C}}", "`data.a.trainer` is not a training config"),
        ("{seeds: [1], data: {a: {b: C, B: C}}}", "letter case"),
        ("{seeds: [1], data: {a: {'': C}}}", "one line of 1 to 80"),
        ("{seeds: [1], data: {a: {b: C {distributed: {}}}}}", "one device"),
        ("{seeds: [1], baseline: 'b', data: {a: {b: C}, z: {c: C}}}", "methods of z: c"),
    ],
)
def test_a_mistake_in_the_grid_is_named_before_anything_is_written(grid, text, message):
    command = grid()
    Path("grid.jsonnet").write_text(f"local C = {{trainer: {{}}}}; {text}")
    result = slu_command(*command)
    assert (result.code, message in result.err) == (1, True), result.err
    assert not Path("out").exists()


def test_a_folder_that_is_not_ours_and_a_missing_device_are_refused(grid):
    command = grid(plain="{trainer: {}}")
    assert "There is no GPU 99" in slu_command(*command, "--devices", "99").err
    Path("out").mkdir()
    Path("out/results.md").write_text("mine")
    assert "is not an experiment" in slu_command(*command).err
    assert [each.read_text() for each in Path("out").iterdir()] == ["mine"]
    Path("out/experiment.json").write_text('{"slu_experiment_version": 99}')
    assert "newer release" in slu_command(*command).err


def test_no_name_leaves_its_folder_or_shares_anothers(tmp_path):
    names = ["..", ".", "a/b", "a%2Fb", "/etc", "a b", "a_b", "x[1]*", "é"]
    with opened(tmp_path):
        paths = {CellFolder(tmp_path, Cell(n, n, 1, {}), None, {}).path.resolve() for n in names}
    assert len(paths) == len(names)
    assert {path.parents[2] for path in paths} == {tmp_path / "cells"}
    assert not any("[" in path.parent.name for path in paths)
