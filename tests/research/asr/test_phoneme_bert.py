import shutil
from pathlib import Path

import pytest
import torch
from allennlp.data import Batch
from allennlp.models.archival import load_archive

import allennlp_slu
from allennlp_slu import DataError, Refusal
from allennlp_slu.research.asr.phoneme_units import PhonemeUnits
from tests import tiny
from tests.building import check_padding_changes_nothing, untrained
from tests.running import allennlp_command, check_stored_scores, slu_command, train

ROWS = [
    {"text": "play jazz", "phonemes": "P.L.EY. .JH.AE.Z.", "intent": "play"},
    {"text": "what is the time", "phonemes": "W.AH.T. .IH.Z. .DH.AH. .T.AY.M.", "intent": "ask"},
]


def test_units_are_merged_phonemes_and_survive_storing():
    units = PhonemeUnits.fit(["W.AH.T. .IH.Z."] * 5 + ["T.AH.Z"], most_units=12)
    assert len(units) == 12
    assert [len(units.encode(each)) for each in ("W.AH.T", "W.AH.T IH.Z", "Z.W.W", "")] == [
        1,
        2,
        4,
        0,
    ]
    assert units.encode("w.ah.t  ih.z") == units.encode("W.AH.T. .IH.Z.")
    assert units.encode("Z.QQ")[-1] == 0
    assert PhonemeUnits.from_bytes(units.to_bytes()).encode("T.AH.Z") == units.encode("T.AH.Z")
    with pytest.raises(DataError, match="with dots"):
        PhonemeUnits.fit(["what is this thing"], most_units=5)


def test_pretraining_sees_the_text_the_phonemes_and_both(phoneme_encoder):
    archive = load_archive(Path(phoneme_encoder).parent / "model.tar.gz")
    model, reader = archive.model, archive.dataset_reader
    instances = [reader.text_to_instance(row) for row in ROWS]
    for instance in instances:
        reader.apply_token_indexers(instance)
    (batch := Batch(instances)).index_instances(model.vocab)
    text, phonemes, both = (rows[0] for rows in model.views(batch.as_tensor_dict()["tokens"]))
    first = reader.first_id
    units = [first + unit for unit in reader.units.encode(ROWS[0]["phonemes"])]
    assert (text, phonemes, both) == ([2, 6, 7, 3], [2, *units, 3], [2, 6, 7, 3, *units, 3])
    # A random piece is of the same kind as the one that it replaces.
    ids = torch.tensor([both] * 50)
    assert (model.random_pieces(ids) >= first).equal(ids >= first)


@pytest.fixture
def fine_tuning(bert, parser):
    def config(encoder):
        changes = f"{{pretrained:: '{encoder}', syntax:: true}}"
        return tiny.shrunk("asr/phoneme_bert.jsonnet", bert, parser, changes)

    return config


def test_the_phonemes_matter_and_the_padding_does_not(fine_tuning, phoneme_encoder, tmp_path):
    _, forward = untrained(fine_tuning(phoneme_encoder), ROWS, tmp_path)
    check_padding_changes_nothing(forward, ROWS)
    first, other = forward([ROWS[0], {**ROWS[0], "phonemes": "W.AH.T"}])["intent_logits"]
    assert (first - other).abs().max() > 1e-5


def test_its_archive_needs_no_pretraining_run(fine_tuning, phoneme_encoder, tmp_path):
    encoder, run = shutil.copytree(phoneme_encoder, tmp_path / "encoder"), tmp_path / "run"
    train(fine_tuning(encoder), run)
    shutil.rmtree(encoder)
    check_stored_scores(run)
    model = allennlp_slu.load(run / "model.tar.gz")
    assert model.parse(ROWS[0]).words == ["play", "jazz"]
    for phonemes, message in [
        (None, "Give `phonemes`"),
        ("Z " * 200, "too long"),
        ("Z" * 9000, "9000"),
    ]:
        with pytest.raises(Refusal, match=message):
            model.parse({"text": "play", "phonemes": phonemes})
    assert "reads `phonemes`" in slu_command("export", run, "-o", tmp_path / "out").err


def test_an_encoder_that_has_no_units_is_refused(fine_tuning, bert, tmp_path):
    (config := tmp_path / "config.jsonnet").write_text(fine_tuning(bert))
    result = allennlp_command("train", config, "-s", tmp_path / "run")
    assert (result.code, "phoneme_bert_pretraining run" in result.err) == (1, True)
