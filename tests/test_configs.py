"""Every shipped config trains, saves, loads and predicts, with tiny parts."""

import json
import shutil

import pytest

import allennlp_slu
from tests import building, tiny
from tests.running import allennlp_command, train

# These need allennlp-models, and have their tests in test_models_package.py.
WITH_MODELS = ("crf_tagger.jsonnet", "biaffine_parser.jsonnet", "biaffine_parser_atis.jsonnet")
# These have their tests in asr/, experiments/ and hosts/.
ELSEWHERE = ("asr", "grids", "hosts")
SHIPPED = sorted(
    str(path.relative_to(tiny.CONFIGS))
    for path in tiny.CONFIGS.rglob("*.jsonnet")
    if path.relative_to(tiny.CONFIGS).parts[0] not in ELSEWHERE
)


def evaluated(name, changes="{}"):
    return building.evaluated(f"(import {json.dumps(str(tiny.CONFIGS / name))}) + {changes}")


@pytest.mark.parametrize("name", [name for name in SHIPPED if not name.endswith(WITH_MODELS)])
def test_shipped_config(name, bert, roberta, parser, tmp_path, monkeypatch):
    monkeypatch.chdir(tiny.ROOT)
    encoder = shutil.copytree(roberta if name.startswith("sat_") else bert, tmp_path / "encoder")
    own_parser = shutil.copytree(parser, tmp_path / "parser")
    # The tiny encoders are narrower than these configs' labels are many.
    wider = (
        "{decoder:: {type: 'lclr', basis_dim: 48}}"
        if "lclr" in json.dumps(evaluated(name))
        else "{}"
    )
    # test_distributed.py trains that config in several processes.
    changes = wider + " + {distributed: null}"
    train(tiny.shrunk(name, str(encoder), str(own_parser), changes), tmp_path / "run")
    archive = shutil.move(tmp_path / "run/model.tar.gz", tmp_path)
    labels = min((tmp_path / "run/vocabulary").glob("*labels.txt")).read_text().split()
    for folder in (encoder, own_parser, tmp_path / "run"):
        shutil.rmtree(folder)

    stock = evaluated(name)["model"]["type"] == "basic_classifier"
    texts = ["what is a trellis", "will it rain on Friday in the far north?"]
    lines = tiny.write_jsonl(tmp_path / "in.jsonl", [{"sentence": t, "text": t} for t in texts])
    answers = []
    for size in (1, 2):
        output = tmp_path / f"out{size}.jsonl"
        allennlp_command("predict", archive, lines, "--output-file", output, "--batch-size", size)
        answers.append(tiny.read_jsonl(output))
    assert len(answers[0]) == 2
    for alone, batched in zip(*answers, strict=True):
        assert (alone["label"] if stock else alone["ranking"][0]["name"]) in labels
        if stock:
            assert alone["probs"] == pytest.approx(batched["probs"], abs=1e-5)
        else:
            assert allennlp_slu.load(archive).parse(alone["text"]).intent == batched["intent"]


@pytest.mark.parametrize(
    ("changes", "parses"),
    [
        ("{}", True),
        ("{syntax:: false}", False),
        ("{mask:: 'full'}", False),
        ("{model+: {intents: {}}}", False),
        ("{syntax:: false, model+: {encoder: 'syntax_aware'}}", True),
    ],
)
def test_the_reader_has_a_parser_only_when_the_model_needs_one(changes, parses):
    reader = evaluated("sat_trec6.jsonnet", changes)["dataset_reader"]
    assert (reader["parser"] is not None) == parses


def test_hidden_fields_set_all_that_depends_on_them():
    name = "sentence-transformers/all-MiniLM-L6-v2"
    config = evaluated("sat_trec6.jsonnet", f"{{encoder:: '{name}', epochs:: 3, seed:: 9}}")
    assert "roberta" not in json.dumps(config)
    assert config["model"]["backbone"]["summary"] == "mean"
    assert config["trainer"]["num_epochs"] == 3
    assert {config[f"{kind}_seed"] for kind in ("random", "numpy", "pytorch")} == {9}
