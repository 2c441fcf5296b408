import json

import pytest

from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.errors import DataError
from allennlp_slu.research.asr.capubert import CAPITAL, LOWER, MARKS, UPPER, spoken_form
from tests import tiny
from tests.building import untrained
from tests.running import check_stored_scores, train

PRETRAINING = "asr/capubert_pretraining.jsonnet"
PAIRS = [{"text": "play the jars", "transcript": "Play the JAZZ, please."}]


def test_the_spoken_form_against_a_hand_worked_case():
    spoken = spoken_form(["“", "I", "said", ",", "call", "NASA", "”", "?", "McCoy", ";"])
    assert [(word.text, word.case, MARKS[word.mark]) for word in spoken] == [
        ("i", CAPITAL, ""),
        ("said", LOWER, ","),
        ("call", LOWER, ""),
        ("nasa", UPPER, "?"),
        ("mccoy", CAPITAL, "other"),
    ]


def test_each_word_has_one_target_and_the_input_gives_none_away(roberta, tmp_path):
    changes = "{model+: {masked_lm_weight: 0}}"
    model, forward = untrained(tiny.shrunk(PRETRAINING, roberta, "", changes), PAIRS, tmp_path)
    ids, targets = model.example(Utterance("", transcript=PAIRS[0]["transcript"]))
    assert ids == model.example(Utterance("", transcript="play the jazz please"))[0]
    assert len(ids) == len(targets) > 6
    words = [(CAPITAL, 0), (LOWER, 0), (UPPER, MARKS.index(",")), (LOWER, MARKS.index("."))]
    assert [each for each in targets if each != (-1, -1)] == words
    forward([*PAIRS, {"text": "um", "transcript": "?"}])["loss"].backward()
    assert model.masked_lm.base_model.encoder.layer[-1].output.dense.weight.grad.any()
    with pytest.raises(DataError, match=r"line 1: .* Give `transcript`"):
        forward([{"text": "play"}])


def test_pre_training_learns_and_leaves_an_encoder_to_fine_tune(bert, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs").mkdir()
    run = tmp_path / "runs/capubert_pretraining"
    changes = "{epochs:: 2, encoder_learning_rate:: 1e-2, model+: {masked_lm_weight: 0}}"
    train(tiny.shrunk(PRETRAINING, bert, "", changes), run)
    first, last = (json.loads((run / f"metrics_epoch_{n}.json").read_text()) for n in (0, 1))
    assert last["training_loss"] < first["training_loss"]
    train(tiny.shrunk("asr/capubert.jsonnet", bert, ""), tmp_path / "tuned")
    check_stored_scores(tmp_path / "tuned")
