import pytest
import torch
import transformers

from allennlp_slu.modules.packing import _PACKABLE, piece_states
from allennlp_slu.modules.quick_dropout import QuickDropout, use_quick_dropout


@pytest.mark.parametrize("probability", [0, 0.1, 0.5, 1])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_it_drops_its_share_and_keeps_the_mean(probability, dtype):
    torch.manual_seed(0)
    states = torch.ones(301, 333, dtype=dtype, requires_grad=True)
    dropped = QuickDropout(probability)(states)
    assert (dropped == 0).float().mean() == pytest.approx(probability, abs=0.005)
    assert dropped.mean().item() == pytest.approx(float(probability < 1), abs=0.01)
    assert torch.equal(torch.autograd.grad(dropped.sum(), states)[0], dropped)
    assert torch.equal(QuickDropout(probability).eval()(states), states)


def test_torchs_seed_governs_it():
    def two_draws(seed):
        torch.manual_seed(seed)
        return [QuickDropout(0.5)(torch.ones(99)).tolist() for _ in range(2)]

    assert two_draws(1) == two_draws(1) != two_draws(2)
    assert two_draws(1)[0] != two_draws(1)[1]


@pytest.mark.parametrize("lengths", [[3, 30, 7, 2], [30, 29]], ids=["packed", "padded"])
@pytest.mark.parametrize("kind", sorted(_PACKABLE))
def test_an_encoder_computes_what_it_did(kind, lengths):
    torch.manual_seed(0)
    shape = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(kind, vocab_size=50, initializer_range=0.5, **shape)
    model = transformers.AutoModel.from_config(config).eval()
    mask = torch.arange(30) < torch.tensor(lengths).unsqueeze(1)
    ids, names = torch.randint(5, 50, mask.shape), list(model.state_dict())
    expected = model(ids, attention_mask=mask).last_hidden_state[mask]
    use_quick_dropout(model)
    assert list(model.state_dict()) == names
    torch.testing.assert_close(piece_states(model.eval(), ids, mask)[mask], expected)
    assert not torch.allclose(piece_states(model.train(), ids, mask)[mask], expected, atol=0.01)
    for module in model.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 1e-9  # It takes the training path, and drops nothing.
    found = piece_states(model, ids, mask)[mask]
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)
