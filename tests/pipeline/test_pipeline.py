import json
import re

import pytest

import allennlp_slu
from allennlp_slu import Refusal
from allennlp_slu.corpus.read_options import ReadOptions
from allennlp_slu.corpus.sources import read_data
from allennlp_slu.pipeline import pipeline as module
from allennlp_slu.pipeline.pipeline import Pipeline
from tests import tiny

ARCHIVE = tiny.ROOT / "fixtures/archives/v2/model.tar.gz"


def test_the_architecture_pages_new_part_is_fitted_stored_and_optional(tmp_path):
    page = (tiny.ROOT / "docs/architecture.md").read_text("utf-8")
    part, declaration = re.findall(r"```python\n(.*?)```", page, re.DOTALL)[:2]
    names = {**vars(module), "json": json}
    exec(part + declaration.replace("class Pipeline:", "class Extended(Pipeline):"), names)
    extended = names["Extended"]
    corpus = read_data([{"text": "to Oslo"}, {"text": "a"}], ReadOptions())
    extended().fit(corpus).to_disk(tmp_path / "new")
    Pipeline().fit(corpus).to_disk(tmp_path / "old")
    assert extended.from_disk(tmp_path / "new").longest.characters == 7
    assert extended.from_disk(tmp_path / "old").longest.characters is None


@pytest.fixture(scope="module", params=[ARCHIVE, tiny.EXPORTED], ids=["archive", "export"])
def model(request):
    return allennlp_slu.load(request.param)


def test_a_threshold_holds_for_its_own_request_alone(model):
    usual = model.parse("zq xv kkj")
    assert usual.intent is None
    thresholds = [0, None, 1, 0.0]
    answers = model.parse_many({"text": usual.text, "Threshold": each} for each in thresholds)
    assert [each.intent is not None for each in answers] == [True, False, False, True]
    assert (model.threshold, model.parse(usual.text)) == (0.5, usual)


@pytest.mark.parametrize("threshold", [-0.1, 2, "0.5", True, float("nan"), [0]])
def test_a_threshold_that_is_no_share_is_refused(model, threshold):
    with pytest.raises(Refusal, match="`threshold` must be") as raised:
        model.parse({"text": "a", "id": 4, "threshold": threshold})
    assert raised.value.id == 4


def test_only_keys_of_neither_a_request_nor_a_row_are_listed(model, caplog):
    known = {"text": "a", "token": "t", "intent": "x", "label": "y", "slots": [], "audio": "a.wav"}
    assert "ignored_keys" not in model.parse(known).to_json()
    frame = model.parse({"Treshold": 0.1, **known, "user": None})
    assert frame.ignored_keys == frame.to_json()["ignored_keys"] == ["Treshold", "user"]
    # An answer serves as a request, and as a row.
    assert model.parse(frame.to_json()).ignored_keys == []
    read_data([frame.to_json()], ReadOptions())
    assert caplog.text == ""
