import pytest
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Batch, Vocabulary
from transformers import AutoConfig, AutoModel, AutoTokenizer

from allennlp_slu.data import SluReader, SluTransformerIndexer
from allennlp_slu.errors import Refusal, SluError
from allennlp_slu.modules.backbones import TransformerBackbone
from tests import tiny
from tests.running import slu_command


@pytest.fixture(params=["bert", "roberta"])
def encoder(request):
    return request.getfixturevalue(request.param)


def tensors(encoder, *texts):
    reader = SluReader(encoder and {"tokens": SluTransformerIndexer(encoder)})
    instances = [reader.text_to_instance(text) for text in texts]
    for instance in instances:
        reader.apply_token_indexers(instance)
    batch = Batch(instances)
    batch.index_instances(Vocabulary())
    return batch.as_tensor_dict()["tokens"]


def test_states_are_those_of_transformers_on_the_same_text(encoder):
    words = ["turn", "on", "every", "lamp"]
    tokenizer = AutoTokenizer.from_pretrained(encoder)
    pieces = tokenizer(" ".join(words), return_tensors="pt")
    hidden = AutoModel.from_pretrained(encoder)(**pieces).last_hidden_state[0]
    owners = pieces.word_ids()
    expected = torch.stack(
        [hidden[[owner == word for owner in owners]].mean(dim=0) for word in range(4)]
    )

    batch = tensors(encoder, " ".join(words), "a longer text, which pads the first one a lot")
    cls, mean = (TransformerBackbone(encoder, kind).eval()(batch) for kind in ("cls", "mean"))
    torch.testing.assert_close(cls["states"][0, :4], expected)
    torch.testing.assert_close(cls["summary"][0], hidden[0])
    torch.testing.assert_close(mean["summary"][0], expected.mean(dim=0))
    assert cls["mask"][0].sum() == 4


def test_the_limit_is_exactly_what_the_encoder_takes(encoder):
    room = tiny.MAX_PIECES - 2
    states = TransformerBackbone(encoder)(tensors(encoder, "a " * room))["states"]
    assert states.shape == (1, room, tiny.WIDTH)
    with pytest.raises(Refusal, match=f"{tiny.MAX_PIECES + 1} word pieces"):
        tensors(encoder, "a " * (room + 1))


def test_another_tokenizer_is_refused_but_a_copy_is_not(bert, tmp_path):
    backbone = TransformerBackbone(bert)
    assert backbone(tensors(tiny.save_bert(tmp_path / "copy"), "play"))["mask"].all()
    for other in (tiny.save_bert(tmp_path / "other", extra_words=["zebra"]), None):
        with pytest.raises(ConfigurationError, match="tokenizer is not that of the model"):
            backbone(tensors(other, "play"))


def test_a_half_precision_checkpoint_loads_as_float32(tmp_path):
    backbone = TransformerBackbone(tiny.save_bert(tmp_path, dtype=torch.float16))
    assert {parameter.dtype for parameter in backbone.parameters()} == {torch.float32}


def test_a_missing_encoder_is_named(tmp_path):
    with pytest.raises(SluError, match=r"Cannot load the encoder .*nothing.*no such folder"):
        TransformerBackbone(str(tmp_path / "nothing"))


SHAPE = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}


def encoder_of_kind(kind, bert, folder, **options):
    config = AutoConfig.for_model(kind, vocab_size=200, **SHAPE, **options)
    torch.manual_seed(0)
    AutoModel.from_config(config).save_pretrained(folder)
    AutoTokenizer.from_pretrained(bert).save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize(
    ("kind", "options", "reason"),
    [
        ("convbert", {"embedding_size": 16}, "depend on the padding"),
        ("fnet", {}, "depend on the padding"),
        ("t5", {"d_ff": 8}, "does not run"),
        ("squeezebert", {"embedding_size": 16, "intermediate_size": 16}, "does not run"),
    ],
)
def test_an_unfit_encoder_is_refused_by_name_before_training(bert, tmp_path, kind, options, reason):
    encoder = encoder_of_kind(kind, bert, tmp_path / "encoder", **options)
    flags = ["-o", tmp_path / "run", "--encoder", encoder]
    result = slu_command("train", "slu://home-assistant/dev", *flags)
    assert (result.code, f"({kind}) " in result.err, reason in result.err) == (1, True, True)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("kind", ["mpnet", "albert", "deberta-v2", "gpt2"])
def test_an_encoder_that_is_not_packed_passes_the_trial(bert, tmp_path, kind):
    encoder = encoder_of_kind(kind, bert, tmp_path, intermediate_size=8)
    backbone, state = TransformerBackbone(encoder), torch.get_rng_state()
    backbone.words._try_encoder()
    assert backbone.words.transformer.training and state.equal(torch.get_rng_state())
