import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from allennlp_slu.modules.packing import _PACKABLE, lay_out, piece_states

LENGTHS = [3, 30, 7, 2, 12, 5, 5, 21]


@given(st.lists(st.integers(1, 90), min_size=1, max_size=40))
def test_no_two_utterances_share_a_place_and_none_crosses_a_row(lengths):
    starts, num_rows, width = lay_out(lengths)
    places = [range(start, start + n) for start, n in zip(starts, lengths, strict=True)]
    assert len(set().union(*places)) == sum(lengths)
    assert all(each[0] // width == each[-1] // width < num_rows for each in places)


@pytest.mark.parametrize("attention", ["eager", "sdpa"])
@pytest.mark.parametrize("kind", sorted(_PACKABLE))
def test_packed_states_and_gradients_are_those_of_each_utterance_alone(kind, attention):
    torch.manual_seed(0)
    shape = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=50, max_position_embeddings=32, initializer_range=0.5, **shape
    )
    model = transformers.AutoModel.from_config(config, attn_implementation=attention).eval()
    mask = torch.arange(max(LENGTHS)) < torch.tensor(LENGTHS).unsqueeze(1)
    ids = torch.randint(5, 50, mask.shape)
    seen = []
    model.register_forward_hook(lambda _, __, output: seen.append(output[0].shape[:2].numel()))
    packed = piece_states(model, ids, mask)[mask]
    assert seen[0] < 1.1 * sum(LENGTHS)
    alone = torch.cat([model(row[None, :n])[0][0] for row, n in zip(ids, LENGTHS, strict=True)])
    torch.testing.assert_close(packed, alone, atol=1e-4, rtol=1e-4)
    weight = model.embeddings.position_embeddings.weight
    gradients = [torch.autograd.grad(each[:, 0].sum(), weight) for each in (packed, alone)]
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-3)
