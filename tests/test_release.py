"""What was written against release 0.1.0, or stored with it, still works.

These tests use only what that release promised, and they pass on it. Add to them, and never edit
them to suit a change.
"""

import json
import re
import runpy
import shutil

import pytest
from allennlp.common import Params, Registrable
from allennlp.common.from_params import infer_constructor_params
from allennlp.common.plugins import import_plugins
from allennlp.models.archival import load_archive
from allennlp.predictors import Predictor

import allennlp_slu
from allennlp_slu import ArchiveError, DataError, Frame, LoadedModel, Refusal, SluError
from tests import tiny
from tests.running import allennlp_command, rounded, slu_command, train

RELEASE = tiny.ROOT / "fixtures/releases/0.1.0"
ARCHIVE, EXPORT = RELEASE / "model.tar.gz", RELEASE / "exported"
INTERFACE = json.loads((RELEASE / "interface.json").read_text())
INPUTS, ANSWERS = zip(
    *((row["input"], row["answer"]) for row in tiny.read_jsonl(RELEASE / "answers.jsonl")),
    strict=True,
)
CONFIGS = sorted(
    str(path.relative_to(RELEASE))
    for path in RELEASE.glob("training_configs/**/*.jsonnet")
    if path.parent.name != "grids"  # They may change, and they only combine the others.
)
HIDDEN_FIELDS = """{
  data:: 'mixsnips', encoder:: 'google-bert/bert-base-cased', epochs:: 3, batch_size:: 5, seed:: 7,
  bfloat16:: true, slots:: true, multi:: true, voting:: true, crf:: true, max_intents:: 4,
  label_smoothing:: 0.1, slot_loss_weight:: 2, slot_swapping:: 0.5, calibrate:: true,
  intent_decoder:: 'lclr', fuser:: 'add', mask:: 'ancestors_and_children', parser:: 'random',
  learning_rate:: 0.01, decoder_learning_rate:: 0.02
}"""


@pytest.fixture(scope="module", autouse=True)
def example_plugin():
    runpy.run_path(str(RELEASE / "examples/own_parts/my_parts.py"))


@pytest.mark.parametrize("path", [ARCHIVE, EXPORT], ids=["archive", "export"])
def test_its_python(path):
    options = {"device": "cpu", "include_package": None, "max_characters": 99}
    model = allennlp_slu.load(path, threshold=None, max_words=20, **options)
    assert isinstance(model, LoadedModel) and model.threshold == 0.5
    *frames, refusal = model.parse_many(texts=[*INPUTS, {"id": 1, "text": "a" * 100}])
    assert [frame.to_json() for frame in frames] == rounded(ANSWERS, 1e-4)
    assert (refusal.id, list(refusal.to_json())) == (1, ["id", "error"])
    frame = model.parse(text=INPUTS[0])
    fields = ("text", "words", "tags", "intents", "ranking", "slots", "scope", "id")
    assert Frame(*(getattr(frame, name) for name in fields)) == frame
    assert (frame.intent, frame.ranking[0].name) == (
        ANSWERS[0]["intent"],
        frames[0].ranking[0].name,
    )
    with pytest.raises(Refusal):
        model.parse("a " * 21)
    assert all(issubclass(each, SluError) for each in (ArchiveError, DataError, Refusal))


def test_allennlps_python():
    archive = load_archive(ARCHIVE)
    predictor = Predictor.from_archive(archive)
    assert predictor.predict(INPUTS[1]) == rounded(ANSWERS[1], 1e-4)
    instance = archive.dataset_reader.text_to_instance(INPUTS[1])
    assert predictor.predict_instance(instance) == rounded(ANSWERS[1], 1e-4)
    assert archive.model.forward_on_instance(instance)["frames"].tags == ANSWERS[1]["tags"]


def test_its_commands_on_its_models(tmp_path):
    lines = "\n".join(json.dumps(each) if isinstance(each, dict) else each for each in INPUTS)
    for model in (ARCHIVE, EXPORT):
        printed = slu_command("predict", model, stdin=lines.encode()).out.splitlines()
        assert [json.loads(line) for line in printed] == rounded(ANSWERS, 1e-4)
        page = tmp_path / "report.html"
        assert slu_command("report", model, "slu://home-assistant/test", "-o", page).code == 0
        assert "intent_accuracy</dt><dd>14.6<" in page.read_text("utf-8")
    scores = allennlp_command("evaluate", ARCHIVE, "slu://home-assistant/test").out
    assert json.loads(scores) == rounded(json.loads((RELEASE / "scores.json").read_text()), 1e-4)
    assert slu_command("explain", ARCHIVE, INPUTS[0], "-o", tmp_path / "a.png").code == 0
    assert slu_command("export", ARCHIVE, "-o", tmp_path / "e", "--precision", "float32").code == 0
    again = allennlp_slu.load(tmp_path / "e").parse_many(INPUTS)
    assert [frame.to_json() for frame in again] == rounded(ANSWERS, 1e-4)


@pytest.mark.parametrize("command", INTERFACE["flags"])
def test_its_flags(command):
    offered = re.findall(r"--?[a-z-]+", slu_command(command, "--help").out)
    assert set(INTERFACE["flags"][command].split()) <= set(offered)


def test_its_registered_names_and_their_options():
    import_plugins()
    registries = {base.__name__: names for base, names in Registrable._registry.items()}
    for part, options in INTERFACE["parts"].items():
        base, name = part.split()
        kind, constructor = registries[base][name]
        taken = infer_constructor_params(kind, constructor and getattr(kind, constructor))
        assert set(options.split()) <= taken.keys(), part


def test_the_config_that_its_init_wrote(bert, parser, tmp_path):
    hidden = f"""{{
      encoder:: '{bert}', epochs:: 1, batch_size:: 8, seed:: 2, syntax:: true,
      decoder:: {{type: 'lclr', basis_dim: 48}}, dataset_reader+: {{parser+: {{model: '{parser}'}}}}
    }}"""
    train(f"(import '{RELEASE}/init.jsonnet') + {hidden}", tmp_path / "run")
    assert 0 <= allennlp_slu.load(tmp_path / "run/model.tar.gz").parse("lights off").scope <= 1


def test_a_copy_of_its_configs_trains_its_example_plugin(bert, parser, tmp_path):
    copy = shutil.copytree(RELEASE, tmp_path / "copy")
    small = f"{{encoder:: '{bert}', epochs:: 1, parser:: {{type: 'spacy', model: '{parser}'}}}}"
    cell = f"(import '{copy}/examples/own_parts/grid.jsonnet').data.home.residual"
    train(f"{cell} + {small} + {{decoder:: 'cosine'}}", tmp_path / "run")
    assert len(allennlp_slu.load(tmp_path / "run").parse("lights off").ranking) == 8


@pytest.mark.parametrize(
    "changes", ["{}", HIDDEN_FIELDS, "{syntax:: false, slots:: false}"], ids=range(3)
)
def test_the_shipped_configs_mean_what_they_did(changes, tmp_path):
    """So whatever tests today's configs also tests a copy of the released ones."""
    names = [name for name in CONFIGS if changes == "{}" or name.count("/") == 1]

    def evaluated(root):
        fields = (f"'{name}': (import '{root / name}') + {changes}" for name in names)
        (tmp_path / "all.jsonnet").write_text(f"{{{', '.join(fields)}}}")
        return Params.from_file(tmp_path / "all.jsonnet").as_dict(quiet=True)

    assert evaluated(tiny.ROOT) == evaluated(RELEASE)
