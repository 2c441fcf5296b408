import json
import re
import shutil

import pytest
import torch

import allennlp_slu
from allennlp_slu.recipes.hidden_fields import check_hidden_fields
from allennlp_slu.training.configs import evaluated
from tests import tiny
from tests.running import allennlp_command, new_process, slu_command, train, warm_process


@pytest.fixture
def start(config, tmp_path, monkeypatch):
    """Runs `allennlp train mine.jsonnet` in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def start(changes="{}", *flags):
        (tmp_path / "mine.jsonnet").write_text(config(changes))
        return allennlp_command("train", "mine.jsonnet", *flags)

    return start


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_console_script_shows_progress_and_keeps_the_dump_in_the_log(config, tmp_path):
    (tmp_path / "mine.jsonnet").write_text(config("{epochs:: 2}"))
    result = new_process(
        "allennlp", "train", "mine.jsonnet", "--include-package", "allennlp_slu", cwd=tmp_path
    )
    lines = result.out.splitlines()
    assert result.code == 0, result.err
    assert [line[:9] for line in lines if "| dev" in line] == ["Epoch 1/2", "Epoch 2/2"]
    assert "Test scores:" in lines
    assert lines[-1] == "The model is in runs/mine/model.tar.gz"
    assert "batch/s" in result.err
    assert "Warning" not in result.err
    assert "allennlp.common.params" not in result.out + result.err
    assert "allennlp.common.params" in (tmp_path / "runs/mine/out.log").read_text()


def test_the_same_config_gives_the_same_model_in_another_process(config, tmp_path):
    changes = "{epochs:: 2, batch_size:: 4, trainer+: {cuda_device: -1}}"
    train(config(changes), tmp_path / "a")
    train(config(f"{changes} + {{seed:: 2}}"), tmp_path / "c")
    assert warm_process("allennlp", "train", tmp_path / "a.jsonnet", "-s", tmp_path / "b").code == 0
    a, b, c = (torch.load(tmp_path / name / "best.th") for name in "abc")
    assert all(a[name].equal(b[name]) for name in a)
    assert not all(a[name].equal(c[name]) for name in a)


def test_a_second_run_leaves_the_first_alone_and_says_what_to_do(start, tmp_path):
    assert start().code == 0
    before = contents(tmp_path / "runs/mine")
    again = start()
    assert again.code == 1
    assert "finished run" in again.err
    assert "-s runs/mine-2" in again.err
    assert "--force" in again.err
    assert start("{epochs:: 5}", "--recover").code == 1
    assert contents(tmp_path / "runs/mine") == before
    assert start("{seed:: 2}", "--force").code == 0
    assert json.loads((tmp_path / "runs/mine/config.json").read_text())["random_seed"] == 2


def test_a_folder_name_that_allennlp_would_misread_is_refused_at_once(start):
    assert "Choose a folder without [" in start("{}", "-s", "lr[1]").err


def test_force_does_not_delete_a_folder_that_is_no_run(start, tmp_path):
    result = start("{}", "-s", ".", "--force")
    assert (result.code, "not a training run" in result.err) == (1, True)
    assert (tmp_path / "mine.jsonnet").exists()


@pytest.mark.parametrize(
    ("changes", "rows", "message"),
    [
        ("{epochs:: }", [], "Cannot read mine.jsonnet"),
        ("{fuser:: 'dcmf'}", [], "dcmf not in acceptable choices"),
        ("{epochs:: 'two'}", [], "Expected num_epochs to be a int"),
        ("{encoder:: './nowhere'}", [], "Cannot load the encoder"),
        ("{train_data_path: 'd.jsonl'}", [{"text": "a " * 300}], "d.jsonl, line 1: "),
        ("{train_data_path: 'd.jsonl'}", [{"text": "a"}], "No utterance of the training data"),
        ("{train_data_path: 'd.jsonl'}", [{"text": "a", "intents": ["x", "y"]}], "line 1: "),
        ("{validation_data_path: 'd.jsonl'}", [{"text": "a"}], "d.jsonl has no labels"),
        ("{slots:: true}", [], "slots:: false"),
        ("{train_data_path: 'd.jsonl', data_loader+: {num_workers: 1}}", [{}], "line 1: "),
    ],
)
def test_a_mistake_is_one_message_and_blocks_no_later_run(start, tmp_path, changes, rows, message):
    tiny.write_jsonl(tmp_path / "d.jsonl", rows)
    result = start(changes)
    assert result.code == 1
    assert message in result.err
    assert "Traceback" not in result.err
    assert not (tmp_path / "runs/mine").exists()


def test_a_config_that_is_not_ours_keeps_allennlps_logging_and_errors(start, tmp_path):
    stock = "{type:: null, trainer: {num_epochs: 1, optimizer: 'adam'}}"
    assert "allennlp.common.params" in start(stock).out
    assert allennlp_slu.load(tmp_path / "runs/mine/model.tar.gz").parse("who").intent is not None
    with pytest.raises(Exception, match=r"Serialization directory .* already exists"):
        start(stock)


def test_unseen_labels_stay_out_of_the_vocabulary_and_count_as_errors(start, tmp_path):
    tiny.write_jsonl(tmp_path / "one.jsonl", [{"text": "hello", "intent": "greet"}])
    rows = [{"text": "hi", "intent": label} for label in ("greet", "greet", "greet", "other")]
    tiny.write_jsonl(tmp_path / "more.jsonl", rows)
    paths = "train_data_path: 'one.jsonl', validation_data_path: 'more.jsonl'"
    assert (
        start(f"{{{paths}, test_data_path: 'more.jsonl', datasets_for_vocab_creation:: null}}").code
        == 0
    )
    assert (tmp_path / "runs/mine/vocabulary/intent_labels.txt").read_text() == "greet\n"
    metrics = json.loads((tmp_path / "runs/mine/metrics.json").read_text())
    assert metrics["test_intent_accuracy"] == metrics["best_validation_overall_accuracy"] == 0.75


def test_a_model_of_given_words_splits_new_text_their_way(start, tmp_path):
    tiny.write_jsonl(tmp_path / "d.jsonl", [{"words": ["to", "st.", "paul"], "intent": "go"}])
    assert start("{train_data_path: 'd.jsonl'}").code == 0
    frame = allennlp_slu.load(tmp_path / "runs/mine/model.tar.gz").parse("St. Louis, 8am")
    assert frame.words == ["St.", "Louis", ",", "8am"]


def test_a_misspelt_hidden_field_is_refused(config, tmp_path):
    (file := tmp_path / "c.jsonnet").write_text(config("{\n// seeed:: 1,\n  encodr:: 'other'}"))
    result = allennlp_command("train", file, "-s", tmp_path / "run")
    assert result.code == 1
    assert "line 3: nothing reads the field `encodr::`. Is `encoder::` meant?" in result.err
    assert not (tmp_path / "run").exists()
    (grid := tmp_path / "grid.jsonnet").write_text("{data: {a: {b: import 'c.jsonnet'}}}")
    assert "`encoder::` meant" in slu_command("experiment", grid, "-o", tmp_path / "out").err


def test_hidden_fields_that_are_read_pass(tmp_path, caplog):
    own = "(import 'allennlp_slu/recipe.libsonnet') + {epoch:: 2, epochs:: 2 * self.epoch}"
    own += " + {data:: 'atis'}"
    (file := tmp_path / "own.jsonnet").write_text(own)
    shipped = [*tiny.CONFIGS.rglob("*.jsonnet"), *tiny.ROOT.glob("fixtures/releases/*/*.jsonnet")]
    for each in file, *shipped:
        check_hidden_fields(str(each))
    assert caplog.text == ""
    file.write_text(own + " + {patience:: 3}")
    check_hidden_fields(str(file))
    assert "nothing reads the field `patience::`" in caplog.text


RECIPE, GL_GIN = "allennlp_slu/recipe.libsonnet", tiny.CONFIGS / "hosts/gl_gin.jsonnet"
PATHS = "train_data_path: 'a', validation_data_path: null, test_data_path: null"


@pytest.mark.parametrize(
    ("base", "fields", "unused"),
    [
        (RECIPE, "fuser:: 'x', mask:: 'full', parser:: {type: 'random'}", "fuser mask parser"),
        (RECIPE, "syntax:: true, fuser:: 'x', parser+:: {model: 'x'}", ""),
        (RECIPE, "data:: 'snips', epochs:: 10", "data"),
        (RECIPE, "method:: 'examples', epochs:: 3", "epochs"),
        (GL_GIN, "learning_rate:: 0.05, encoder:: 'x', blend:: true", "encoder blend"),
        (GL_GIN, "decoder_learning_rate:: 1", "decoder_learning_rate"),
        (GL_GIN, "transformer:: true, optimizer:: {type: 'sgd'}", "optimizer"),
    ],
)
def test_a_real_field_that_has_no_effect_is_named(base, fields, unused, tmp_path, caplog):
    (file := tmp_path / "c.jsonnet").write_text(f"(import '{base}') + {{{PATHS}, {fields}}}")
    check_hidden_fields(str(file))
    assert re.findall(r"the field `(\w+)::` with these settings", caplog.text) == unused.split()


def test_a_grids_field_counts_where_it_is_set_also_over_a_checkouts_recipe(tmp_path):
    (tmp_path / "allennlp_slu").mkdir()
    shutil.copy(tiny.ROOT / RECIPE, tmp_path / RECIPE)
    (file := tmp_path / "g.jsonnet").write_text(f"""local base = (import '{RECIPE}') {{{PATHS}}};
      {{seeds: [1], data: {{d: {{a: base {{syntax:: true, fuser:: 'gate'}},
      b: base {{fuser:: 'gate'}}}}}}}}""")
    result = slu_command("experiment", file, "-o", tmp_path / "out")
    assert re.findall(r"line (\d): nothing reads the field `fuser::`", result.err) == ["3"]


@pytest.mark.parametrize("method", ["auto", "examples", "fine-tune"])
@pytest.mark.parametrize("intent", [{"intent": "go"}, {}])
def test_a_config_from_init_has_no_field_to_warn_of(
    method, intent, sentence_bert, tmp_path, caplog
):
    slots = [{"name": "city", "start": 3, "end": 7}]
    rows = [{"text": f"to {city}", "slots": slots, **intent} for city in ("rome", "oslo")]
    data, file = tiny.write_jsonl(tmp_path / "d.jsonl", rows), tmp_path / "c.jsonnet"
    options = "--method", method, "--encoder", sentence_bert
    assert slu_command("init", "--train", data, "-o", file, *options).code == 0
    check_hidden_fields(str(file))
    assert "nothing reads" not in caplog.text


@pytest.mark.parametrize("host", sorted(GL_GIN.parent.glob("*.jsonnet")), ids=lambda p: p.stem)
def test_the_learning_rate_reaches_a_hosts_own_optimizer(host):
    config = evaluated(f"(import '{host}') + {{transformer:: false, learning_rate:: 0.05}}")
    assert config["trainer"]["optimizer"]["lr"] == 0.05


def test_a_run_says_how_many_test_rows_it_has_seen(start, tmp_path):
    rows = [{"text": text, "intent": text[0]} for text in ("a b", "b c", "a d", "b e")]
    tiny.write_jsonl(tmp_path / "train.jsonl", rows[:2])
    tiny.write_jsonl(tmp_path / "test.jsonl", rows[1:])
    paths = "train_data_path: 'train.jsonl', validation_data_path: 'test.jsonl'"
    result = start(f"{{{paths}, test_data_path: 'test.jsonl'}}")
    assert "Of the 3 test rows, the training data has 1 and the validation data has 3" in result.out


def test_a_dry_run_does_not_block_the_real_one(config, tmp_path):
    (file := tmp_path / "c.jsonnet").write_text(config())
    folder = tmp_path / "run"
    for flags in (["--dry-run"], ["--dry-run"], [], ["--dry-run", "--force"]):
        result = allennlp_command("train", file, "-s", folder, *flags)
        assert result.code == 0, result.err
    assert (folder / "model.tar.gz").is_file() and not (folder / "dry_run.json").exists()
    refused = allennlp_command("train", file, "-s", folder)
    assert "holds a finished run" in refused.err and "--recover" not in refused.err
