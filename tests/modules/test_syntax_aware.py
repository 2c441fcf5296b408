import math

import pytest
import torch
from allennlp.common import Lazy, Params
from allennlp.common.checks import ConfigurationError
from allennlp.modules import Seq2SeqEncoder, Seq2VecEncoder, TokenEmbedder

from allennlp_slu.data.fields import padded_square
from allennlp_slu.modules import Fuser
from allennlp_slu.modules.masked_attention import MaskedAttention
from allennlp_slu.modules.syntax_aware import SyntaxAwarePooler
from allennlp_slu.syntax.masks import MaskRule

FUSERS = ["dcfm", "none", "add", "concat"]


def build(base, **options):
    torch.manual_seed(0)
    return base.from_params(Params({"type": "syntax_aware", "input_dim": 8, **options})).eval()


def mask_of(heads, size=None):
    return padded_square(MaskRule().build(len(heads), heads), size or len(heads)).unsqueeze(0)


def test_masked_attention_against_hand_worked_numbers():
    attention = MaskedAttention(input_dim=4, num_heads=1, dropout=0)
    for name, parameter in attention.named_parameters():
        parameter.data = torch.eye(4) if name.endswith("weight") else torch.zeros(4)
    attention.query.weight.data *= math.log(3)
    # A score is ln 3 · (x · y) / √4, so a weight goes as 3 to the power of half the dot product.
    states = torch.tensor([[[2.0, 0, 0, 0], [1, 1, 0, 0], [0, 2, 0, 0]]])
    mask = torch.tensor([[[1, 1, 0], [0, 1, 0], [1, 1, 1]]], dtype=torch.bool)
    weights = [[9 / 12, 3 / 12, 0], [0, 1, 0], [1 / 13, 3 / 13, 9 / 13]]
    output = [[1.75, 0.25, 0, 0], [1, 1, 0, 0], [5 / 13, 21 / 13, 0, 0]]
    torch.testing.assert_close(attention.weights(states, mask)[0, 0], torch.tensor(weights))
    torch.testing.assert_close(attention(states, mask)[0], torch.tensor(output))


def test_several_heads_agree_with_torch():
    torch.manual_seed(0)
    ours, theirs = MaskedAttention(8, 4, 0), torch.nn.MultiheadAttention(8, 4, batch_first=True)
    theirs.in_proj_weight.data = torch.cat([ours.query.weight, ours.key.weight, ours.value.weight])
    theirs.in_proj_bias.data = torch.cat([ours.query.bias, torch.zeros(8), ours.value.bias])
    theirs.out_proj.load_state_dict(ours.output.state_dict())
    states, mask = torch.randn(1, 4, 8), mask_of([2, 0, 4, 2])
    expected, _ = theirs(states, states, states, attn_mask=~mask[0])
    torch.testing.assert_close(ours(states, mask), expected)


@pytest.mark.parametrize("fuser", FUSERS)
def test_a_word_outside_the_mask_has_exactly_no_influence(fuser):
    encoder, mask = build(Seq2SeqEncoder, fuser=fuser), mask_of([2, 0, 4, 2, 0])
    states = torch.randn(1, 5, 8)
    for word in range(5):
        changed = states.clone()
        changed[0, word] = 100 * torch.randn(8)
        moved = (encoder(changed, mask) != encoder(states, mask)).any(dim=-1)
        assert moved[0].tolist() == mask[0, :, word].tolist()


@pytest.mark.parametrize("fuser", FUSERS)
@pytest.mark.parametrize("base", [Seq2VecEncoder, Seq2SeqEncoder])
def test_padding_changes_nothing(base, fuser):
    module, heads = build(base, fuser=fuser), [2, 0, 2]
    states = torch.randn(1, 3, 8)
    padded = torch.cat([states, torch.full((1, 2, 8), math.nan)], dim=1)
    found = module(padded, mask_of(heads, size=5))
    assert found.isfinite().all()
    expected = module(states, mask_of(heads))
    torch.testing.assert_close(found[:, :3] if base is Seq2SeqEncoder else found, expected)


@pytest.mark.parametrize("fuser", FUSERS)
def test_the_pooled_vector_depends_on_the_parse(fuser):
    pooler, states = build(Seq2VecEncoder, fuser=fuser), torch.randn(1, 3, 8)
    assert not pooler(states, mask_of([0, 1, 2])).allclose(pooler(states, mask_of([2, 3, 0])))


def test_the_pooler_fuses_the_summary_with_the_mean_of_the_masked_layer():
    pooler, mask = build(Seq2VecEncoder, fuser="add"), mask_of([2, 0, 2])
    states, summary = torch.randn(1, 3, 8), torch.randn(1, 8)
    syntax = pooler.layer(states, mask).mean(dim=1)
    torch.testing.assert_close(pooler(states, mask, summary=summary), summary + syntax)
    torch.testing.assert_close(pooler(states, mask), states.mean(dim=1) + syntax)


def test_a_fuser_of_ones_own_sees_whole_sequences():
    class LastWord(Fuser):
        def forward(self, context, syntax, mask):
            assert context.shape == syntax.shape == (1, 5, 8)
            return context[:, mask.sum() - 1].expand_as(context)

    pooler, states = SyntaxAwarePooler(8, Lazy(LastWord)), torch.randn(1, 4, 8)
    assert pooler(states, mask_of([2, 0, 2], size=4)).equal(states[:, 2])


def test_the_embedder_is_the_encoder_over_another_embedder():
    inner = {"type": "embedding", "embedding_dim": 8, "num_embeddings": 9}
    embedder = TokenEmbedder.from_params(Params({"type": "syntax_aware", "embedder": inner})).eval()
    tokens, mask = torch.tensor([[3, 4, 5, 0]]), mask_of([2, 0, 2], size=4)
    expected = embedder.encoder(embedder.embedder(tokens), mask)
    assert embedder(tokens=tokens, ancestor_mask=mask).equal(expected)
    with pytest.raises(ConfigurationError, match="no ancestor mask"):
        embedder(tokens=tokens)


@pytest.mark.parametrize("base", [Seq2VecEncoder, Seq2SeqEncoder])
def test_without_an_ancestor_mask_it_raises(base):
    with pytest.raises(ConfigurationError, match="no ancestor mask"):
        build(base)(torch.randn(1, 3, 8), torch.ones(1, 3, dtype=torch.bool))


def test_heads_must_divide_the_width():
    with pytest.raises(ConfigurationError, match=r"\(3\).*\(8\)"):
        build(Seq2VecEncoder, num_heads=3)
