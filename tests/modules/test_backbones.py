import pytest
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Batch, Vocabulary
from transformers import AutoModel, AutoTokenizer

from allennlp_slu.data import SluReader, SluTransformerIndexer
from allennlp_slu.errors import Refusal, SluError
from allennlp_slu.modules.backbones import TransformerBackbone
from tests import tiny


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


def test_states_are_those_of_transformers_on_the_same_words(encoder):
    words = ["turn", "on", "every", "lamp"]
    tokenizer = AutoTokenizer.from_pretrained(encoder, add_prefix_space=True)
    pieces = tokenizer(words, is_split_into_words=True, return_tensors="pt")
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
    states = TransformerBackbone(encoder)(tensors(encoder, "on " * room))["states"]
    assert states.shape == (1, room, tiny.WIDTH)
    with pytest.raises(Refusal, match=f"{tiny.MAX_PIECES + 1} word pieces"):
        tensors(encoder, "on " * (room + 1))


def test_a_word_with_no_pieces_is_unknown_and_a_typed_special_piece_is_text(bert):
    tokenizer = SluTransformerIndexer(bert).tokenizer
    vocab = tokenizer.get_vocab()
    assert tokenizer.encode(["\u200b"]).ids == [vocab["[CLS]"], vocab["[UNK]"], vocab["[SEP]"]]
    assert tokenizer.encode(["[SEP]"]).ids.count(vocab["[SEP]"]) == 1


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
    with pytest.raises(SluError, match=r"Cannot load the encoder .*nothing"):
        TransformerBackbone(str(tmp_path / "nothing"))
