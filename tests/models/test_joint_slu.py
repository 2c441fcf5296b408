import json

import _jsonnet
import pytest
import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.common.testing import ModelTestCase
from allennlp.data import Batch, DatasetReader, Vocabulary
from allennlp.models import Model

from allennlp_slu.modules import AuxiliaryLoss, Interaction
from allennlp_slu.modules.interactions import InteractionOutput, Stage
from tests.tiny import write_jsonl

ROWS = [
    {"words": ["play", "the", "jazz"], "heads": [0, 3, 1], "intent": "play"},
    {"text": "turn the lights off in the hall, please", "intent": "off"},
]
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

    def build(changes="{}"):
        params = Params(json.loads(_jsonnet.evaluate_snippet("test", config(changes))))
        reader = DatasetReader.from_params(params["dataset_reader"])

        def read(rows):
            return list(reader.read(write_jsonl(tmp_path / "rows.jsonl", rows)))

        torch.manual_seed(0)
        model = Model.from_params(params["model"], vocab=Vocabulary.from_instances(read(ROWS)))

        def forward(rows):
            batch = Batch(read(rows))
            batch.index_instances(model.vocab)
            return model(**batch.as_tensor_dict())

        return model.eval(), forward

    return build


@pytest.fixture(
    params=[
        "{}",
        "{summary:: 'mean', mask:: 'ancestors_and_children'}",
        "{encoder:: ROBERTA}",
        LSTM,
        AS_ENCODER,
        f"{LSTM} + {AS_ENCODER}",
        "{model+: {encoder: {type: 'gru', hidden_size: 7}}}",
    ],
    ids=["bert", "mean", "roberta", "lstm", "as_encoder", "as_encoder_over_lstm", "after_gru"],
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
    together = forward([*ROWS, {"text": "", "intent": "off"}])["intent_logits"]
    for index, row in enumerate(ROWS):
        torch.testing.assert_close(together[index], forward([row])["intent_logits"][0])


def test_every_parameter_but_the_frozen_embeddings_gets_a_gradient(build, sat):
    model, forward = build(sat)
    model.train()
    forward(ROWS)["loss"].backward()
    learned = {n for n, p in model.named_parameters() if p.grad is not None and p.grad.any()}
    assert learned == {n for n, _ in model.named_parameters() if "word_embeddings" not in n}


def test_rows_without_one_known_intent_add_no_loss_and_count_as_errors(build):
    model, forward = build("{model+: {intents+: {loss_weight: 3}}}")
    clean = forward(ROWS)
    expected = 3 * torch.nn.functional.cross_entropy(clean["intent_logits"], torch.tensor([0, 1]))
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


def test_any_seq2vec_encoder_pools_without_being_told_the_width(build):
    pooler = "{type: 'cnn', num_filters: 3, ngram_filter_sizes: [2]}"
    model, forward = build(f"{{model+: {{intents: {{pooler: {pooler}}}}}}}")
    assert model.interaction.decoders["intents"].label_vectors.shape == (2, 3)
    assert forward(ROWS)["intent_logits"].shape == (2, 2)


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
        ("{model+: {intents+: {multi: true}}}", "must be false"),
        ("{model+: {slots: {}}}", "intents only"),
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
        path.write_text(config("{data_loader: {batch_size: 8}}"))
        self.ensure_model_can_train_save_and_load(path)
