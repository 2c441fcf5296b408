import json
import math
from types import SimpleNamespace

import pytest
import torch
from allennlp.models.archival import load_archive
from transformers import AutoModel

from allennlp_slu.errors import DataError
from allennlp_slu.modules.interactions import InteractionOutput, Stage
from allennlp_slu.research.asr.spokencse import SpokenCseLoss, pair_loss
from tests import tiny
from tests.building import untrained
from tests.running import check_stored_scores, train

PRETRAINING = "asr/spokencse_pretraining.jsonnet"
PAIRS = [
    {"text": "play the jars", "transcript": "Play the jazz."},
    {"text": "turn the light of in the hall", "transcript": "Turn the lights off in the hall."},
]


def test_the_pair_loss_against_hand_worked_numbers():
    first, second = torch.tensor([[1.0, 0], [0, 2]]), torch.tensor([[3.0, 0], [0, 1]])
    # Each has a cosine of 1 with its partner, and of 0 with the two others.
    expected = math.log(math.e**2 + 2) - 2
    assert pair_loss(first, second, 0.5).item() == pytest.approx(expected)
    assert pair_loss(first, second.flip(0), 0.5).item() == pytest.approx(expected + 2)


@pytest.mark.parametrize("taught", [False, True])
def test_the_fine_tuning_loss_against_a_loop(taught):
    torch.manual_seed(0)
    logits, vectors, teacher = torch.randn(5, 3), torch.randn(5, 4), torch.randn(5, 3)
    intents = [0, 1, 0, 2, -1]
    p = teacher.softmax(-1) if taught else torch.eye(3)[intents]
    expected = 0
    for i in range(4):
        target = p[i] ** (1 / 5) / (p[i] ** (1 / 5)).sum()
        guess = (logits[i] / 5).softmax(-1)
        expected += 250 * sum(t * (t / g).log() for t, g in zip(target, guess, strict=True) if t)
        others = [j for j in range(4) if j != i]
        affinity = (torch.cosine_similarity(vectors[i], vectors[others]) / 0.2).log_softmax(0)
        for j, log_q in zip(others, affinity, strict=True):
            expected -= 0.1 * ((intents[i] == intents[j]) + 10 * p[i] @ p[j]) * log_q
    tasks = SimpleNamespace(intents=SimpleNamespace(multi=False, voting=False, pooler=None))
    output = InteractionOutput([Stage(logits[:, None])], None, vectors[:, None])
    gold = {"intents": torch.tensor(intents)[:, None]}
    gold |= {"teacher_logits": teacher} if taught else {}
    torch.testing.assert_close(SpokenCseLoss(tasks)(output, None, gold), expected / 4)


@pytest.fixture
def pretraining(bert, tmp_path):
    return lambda changes: untrained(tiny.shrunk(PRETRAINING, bert, "", changes), PAIRS, tmp_path)


@pytest.mark.parametrize("summary", ["cls", "mean"])
def test_the_contrast_trains_the_last_layer_and_ignores_padding(pretraining, summary):
    model, forward = pretraining(f"{{summary:: '{summary}', model+: {{masked_lm_weight: 0}}}}")
    forward(PAIRS)["loss"].backward()
    assert model.masked_lm.base_model.encoder.layer[-1].output.dense.weight.grad.any()
    rows = [[2, 7, 3], [2, 8, 9, 10, 11, 12, 3]]
    torch.testing.assert_close(model.vectors(rows)[:1], model.vectors(rows[:1]))
    with pytest.raises(DataError, match=r"line 1: .* Give `transcript`"):
        forward([{"text": "play"}])


def test_masking_takes_15_percent_of_the_real_pieces_and_hides_most_of_those(pretraining):
    model, _ = pretraining("{}")
    ids, _ = model.padded([[2, *[7] * 50, 3]] * 400 + [[2, 3]] * 50)
    seen, chosen = model.corrupted(ids)
    assert (ids[chosen] == 7).all()
    assert seen[~chosen].equal(ids[~chosen])
    assert chosen.sum() / 20_000 == pytest.approx(0.15, abs=0.01)
    shares = [(seen[chosen] == piece).float().mean() for piece in (4, 7)]
    assert shares == pytest.approx([0.8, 0.1], abs=0.03)


def test_pretraining_leaves_an_encoder_that_fine_tunes_under_its_teacher(
    roberta, parser, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs").mkdir()
    run = tmp_path / "runs/spokencse_pretraining"
    train(tiny.shrunk(PRETRAINING, roberta, "", "{epochs:: 3}"), run)
    before, after = (AutoModel.from_pretrained(each) for each in (roberta, run / "encoder"))
    best = load_archive(run / "model.tar.gz").model.masked_lm.base_model
    weights = [each.encoder.layer[0].output.dense.weight for each in (before, after, best)]
    assert (weights[1].equal(weights[0]), weights[1].equal(weights[2])) == (False, True)

    def losses(name, changes):
        changes = f"{{epochs:: 2, syntax:: true}} + {changes}"
        train(tiny.shrunk("asr/spokencse.jsonnet", roberta, parser, changes), tmp_path / name)
        files = sorted((tmp_path / name).glob("metrics_epoch_*.json"))
        return [json.loads(file.read_text())["training_loss"] for file in files]

    taught, untaught = losses("taught", "{}"), losses("untaught", "{trainer+: {callbacks: []}}")
    # From the second epoch on, the target is the model's own opinion, which is nearer than gold.
    assert taught[0] == untaught[0]
    assert taught[1] < untaught[1] / 2
    check_stored_scores(tmp_path / "taught")
