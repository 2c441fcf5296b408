import json

import pytest
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.common.testing import ModelTestCase

from allennlp_slu.modules import AuxiliaryLoss, Interaction
from allennlp_slu.modules.interactions import InteractionOutput, Stage
from allennlp_slu.pipeline.pipeline import Pipeline
from tests.building import check_padding_changes_nothing, untrained

ROWS = [
    {
        "words": ["play", "the", "jazz"],
        "heads": [0, 3, 1],
        "intent": "play",
        "tags": ["O", "B-genre", "I-genre"],
    },
    {
        "text": "turn the lights off in the hall, please",
        "intent": "off",
        "slots": [{"name": "room", "start": 27, "end": 31}],
    },
]
JOINT = "{slots:: true, decoder:: 'lclr'}"
LSTM = """{
  dataset_reader+: {token_indexers: {tokens: "single_id"}},
  model+: {backbone: {
    type: "slu_embedder",
    text_field_embedder: {token_embedders: {tokens: {type: "embedding", embedding_dim: 6}}},
    encoder: {type: "lstm", hidden_size: 5, bidirectional: true},
  }},
}"""
AS_ENCODER = "{syntax:: false, model+: {encoder: {type: 'syntax_aware'}}}"


@pytest.fixture
def build(config, tmp_path):
    """Makes an untrained model, and a function that runs it on rows."""

    return lambda changes="{}": untrained(config(changes), ROWS, tmp_path)


@pytest.fixture(
    params=[
        "{}",
        "{summary:: 'mean', mask:: 'ancestors_and_children'}",
        "{encoder:: ROBERTA}",
        LSTM,
        AS_ENCODER,
        f"{LSTM} + {AS_ENCODER}",
        "{model+: {encoder: {type: 'gru', hidden_size: 7}}}",
        JOINT,
        f"{JOINT} + {{crf:: true, multi:: true, voting:: true}}",
    ],
    ids=[
        "bert",
        "mean",
        "roberta",
        "lstm",
        "as_encoder",
        "as_encoder_over_lstm",
        "after_gru",
        "joint",
        "voting",
    ],
)
def sat(request, roberta):
    return request.param.replace("ROBERTA", json.dumps(roberta))


def test_a_different_parse_changes_the_logits(build, sat):
    _, forward = build(sat)
    first, same, other = forward([ROWS[0], ROWS[0], {**ROWS[0], "heads": [2, 0, 2]}])[
        "intent_logits"
    ]
    torch.testing.assert_close(first, same)
    assert (first - other).abs().max() > 1e-4


def test_padding_changes_nothing(build, sat):
    _, forward = build(sat)
    check_padding_changes_nothing(forward, ROWS)


def test_every_parameter_but_the_frozen_embeddings_gets_a_gradient(build, sat):
    model, forward = build(sat)
    model.train()
    forward(ROWS)["loss"].backward()
    learned = {n for n, p in model.named_parameters() if p.grad is not None and p.grad.any()}
    fixed = ("word_embeddings.weight", "crf._constraint_mask")
    assert learned == {n for n, _ in model.named_parameters() if not n.endswith(fixed)}


def test_a_training_step_decodes_nothing(build, monkeypatch):
    model, forward = build(JOINT)
    assert len(forward(ROWS)["frames"]) == 2
    model.get_metrics(reset=True)
    monkeypatch.setattr(Pipeline, "decode", None)
    model.train()
    assert (forward(ROWS).keys() & {"loss", "frames"}, model.get_metrics()) == ({"loss"}, {})


def test_rows_without_one_known_intent_add_no_loss_and_count_as_errors(build):
    model, forward = build("{model+: {intents+: {loss_weight: 3}}}")
    clean = forward(ROWS)
    expected = 3 * torch.nn.functional.cross_entropy(
        clean["intent_logits"][:, 0], torch.tensor([0, 1])
    )
    right = model.get_metrics(reset=True)["intent_accuracy"] * 2
    others = [
        {"text": "hm"},
        {"text": "hm", "intent": "unseen"},
        {"text": "hm", "intent": None},
        {"text": "hm", "intents": ["play", "off"]},
        {"text": " ", "intent": "play"},
    ]
    torch.testing.assert_close(clean["loss"], expected)
    torch.testing.assert_close(forward(ROWS + others)["loss"], expected)
    assert model.get_metrics(reset=True)["intent_accuracy"] == pytest.approx(right / 6)
    assert forward(others)["loss"] == 0


@pytest.mark.parametrize("crf", ["false", "true"])
@pytest.mark.parametrize("multi", ["false", "true"])
def test_each_task_learns_from_the_rows_annotated_for_it(build, crf, multi):
    def forward(rows, intents=1, slots=1):
        weights = f"intents+: {{loss_weight: {intents}}}, slots+: {{loss_weight: {slots}}}"
        changes = f"{JOINT} + {{crf:: {crf}, multi:: {multi}, model+: {{{weights}}}}}"
        return build(changes)[1](rows)["loss"]

    only_intent = {key: value for key, value in ROWS[0].items() if key != "tags"}
    only_slots = {key: value for key, value in ROWS[1].items() if key != "intent"}
    expected = 2 * forward(ROWS[:1], slots=0) + 3 * forward(ROWS[1:], intents=0)
    torch.testing.assert_close(forward([only_intent, only_slots, {"text": "hm"}], 2, 3), expected)


def test_an_untrained_crf_has_the_softmax_loss_and_survives_unknown_tags(build):
    (_, softmax), (model, crf) = build(JOINT), build(f"{JOINT} + {{crf:: true, intents:: false}}")
    output = crf(ROWS[:1])
    gold = torch.tensor([model.slots.labels.index(tag) for tag in ROWS[0]["tags"]])
    expected = torch.nn.functional.cross_entropy(output["slot_logits"][0], gold)
    torch.testing.assert_close(output["loss"], expected)
    assert output["frames"][0].intent is None
    assert "intent_accuracy" not in model.get_metrics()

    unknown = [{"words": ["a", "b"], "tags": ["O", "B-unseen"]}]
    loss = crf(unknown)["loss"]
    loss.backward()
    assert (loss, model.slots.crf.transitions.grad.abs().sum()) == (0, 0)
    assert softmax(unknown)["loss"] > 0


def test_label_smoothing_is_torchs_and_applies_in_training_only(build):
    model, forward = build("{label_smoothing:: 0.2}")
    for training, smoothing in ((True, 0.2), (False, 0)):
        model.intents.train(training)
        output = forward(ROWS)
        expected = torch.nn.functional.cross_entropy(
            output["intent_logits"][:, 0], torch.tensor([0, 1]), label_smoothing=smoothing
        )
        torch.testing.assert_close(output["loss"], expected)


def test_for_several_intents_an_out_of_scope_row_teaches_that_none_applies(build):
    output = build("{multi:: true}")[1]([{"text": "hm", "intents": []}])
    expected = torch.nn.functional.softplus(output["intent_logits"]).sum()
    torch.testing.assert_close(output["loss"], expected)


@pytest.mark.parametrize(
    ("intent", "slot", "shared"),
    [("lclr", "lclr", True), ("lclr", "linear", False), ("linear", "lclr", False)],
)
def test_the_ablations_are_config_changes(build, intent, slot, shared):
    model, forward = build(f"{JOINT} + {{intent_decoder:: '{intent}', slot_decoder:: '{slot}'}}")
    before = forward(ROWS)["intent_logits"]
    vectors = model.interaction.decoders["slots"].label_vectors
    vectors.data[0] += torch.randn(vectors.size(1))
    assert forward(ROWS)["intent_logits"].allclose(before) != shared


def test_any_seq2vec_encoder_pools_without_being_told_the_width(build):
    pooler = "{type: 'cnn', num_filters: 3, ngram_filter_sizes: [2]}"
    model, forward = build(f"{{model+: {{intents: {{pooler: {pooler}}}}}}}")
    assert model.interaction.decoders["intents"].label_vectors.shape == (2, 3)
    assert forward(ROWS)["intent_logits"].shape == (2, 1, 2)


@Interaction.register("test_two_stages")
class TwoStages(Interaction):
    def __init__(self, input_dim: int, tasks):
        super().__init__()
        self.decoders = tasks.build_decoders({"intents": input_dim})

    def forward(self, encoding):
        logits = self.decoders["intents"](encoding.states)
        stages = [Stage(logits * scale, encoding.mask) for scale in (1, 0)]
        return InteractionOutput(stages, encoding.states)


@AuxiliaryLoss.register("test_word_count")
class WordCount(AuxiliaryLoss):
    def forward(self, output, mask, gold):
        return mask.sum().float()


def test_every_stage_and_auxiliary_loss_is_trained_and_the_last_stage_answers(build):
    host = "{model+: {interaction: 'test_two_stages', auxiliary_losses: [%s]}}"
    plain = build(host % "")[1](ROWS[:1])
    extra = build(host % "{type: 'test_word_count', weight: 2}")[1](ROWS[:1])
    assert plain["frames"][0].intents[0].confidence == 0.5
    assert plain["loss"] > torch.tensor(2.0).log() + 0.1
    torch.testing.assert_close(extra["loss"], plain["loss"] + 2 * 3)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ("{model+: {intents+: {voting: true}}}", "no `pooler`"),
        ("{intents:: false}", "`intents`, `slots` or both"),
        ("{slots:: true, decoder:: {type: 'lclr', basis_dim: 5}}", "6 labels, but has 5"),
        ("{model+: {intents+: {poolr: 'boe'}}}", "poolr"),
        ("{summary:: 'max'}", "'mean' or 'cls'"),
        ("{dataset_reader+: {mask: null, parser: null}}", "no ancestor mask"),
    ],
)
def test_config_mistakes_are_named(build, changes, message):
    with pytest.raises(ConfigurationError, match=message):
        build(changes)[1](ROWS)


class TestWithAllenNlpsOwnCheck(ModelTestCase):
    def test_it_trains_saves_and_loads(self, config, tmp_path):
        path = tmp_path / "config.jsonnet"
        path.write_text(
            config(f"{JOINT} + {{data:: 'snips', crf:: true, data_loader: {{batch_size: 8}}}}")
        )
        self.ensure_model_can_train_save_and_load(path)
