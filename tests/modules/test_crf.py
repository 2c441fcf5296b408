import pytest
import torch
from allennlp.modules import ConditionalRandomField

from allennlp_slu.modules.crf import Crf


@pytest.mark.parametrize("scale", [1, 8])
def test_the_likelihood_and_its_gradients_are_allennlps(scale):
    torch.manual_seed(0)
    stock, ours = ConditionalRandomField(7), Crf(7)
    torch.nn.init.normal_(stock.transitions, std=scale)
    ours.load_state_dict(stock.state_dict())
    logits = (scale * torch.randn(3, 6, 7)).requires_grad_()
    tags, mask = torch.randint(7, (3, 6)), torch.arange(6) < torch.tensor([[6], [1], [4]])
    results = []
    for crf in (stock, ours):
        likelihood = crf(logits, tags, mask)
        results.append((likelihood, torch.autograd.grad(likelihood, [logits, crf.transitions])))
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)
