import math

import pytest
import torch

from allennlp_slu.modules import Fuser

MASK = torch.ones(1, 1, dtype=torch.bool)


def vector(*values):
    return torch.tensor([[values]], dtype=torch.float)


def fill(linear, weight, bias):
    linear.load_state_dict({"weight": torch.tensor(weight), "bias": torch.tensor(bias)})


@pytest.mark.parametrize(
    ("balance", "expected"),
    [
        # α = 1/2:  ½ (1, 0) + ½ (1.2, 3.8) + ¼ (−1, 1)
        (None, (0.85, 2.15)),
        # α = 3/4:  ¾ (1, 0) + ¼ (1.2, 3.8) + 3/16 (−1, 1)
        (math.log(3), (0.8625, 1.1375)),
    ],
)
def test_dcfm_against_hand_worked_numbers(balance, expected):
    dcfm = Fuser.by_name("dcfm")(2)
    # With h = (1, 0) and s = (4, 2): gate = sigmoid(ln 3 · h₀, s₁ − 2) = (3/4, 1/2).
    fill(dcfm.gate, [[math.log(3), 0, 0, 0], [0, 0, 0, 1]], [0.0, -2.0])
    # gate ⊙ s = (3, 1), and tanh(ln 2, ln 3) = (0.6, 0.8).
    fill(dcfm.refine[0], [[math.log(2) / 3, 0], [0, 1]], [0, math.log(3) - 1])
    # a = (1.2, 3.8), so h + a = (2.2, 3.8), whose layer norm is (−1, 1).
    fill(dcfm.refine[2], [[2.0, 0], [0, 1]], [0.0, 3.0])
    if balance is not None:
        dcfm.balance.data.fill_(balance)
    torch.testing.assert_close(dcfm(vector(1, 0), vector(4, 2), MASK), vector(*expected))


def test_the_simple_fusers():
    context, syntax = vector(1, 2), vector(10, 20)
    assert Fuser.by_name("none")(2)(context, syntax, MASK).equal(syntax)
    assert Fuser.by_name("add")(2)(context, syntax, MASK).equal(vector(11, 22))
    concat = Fuser.by_name("concat")(2)
    fill(concat.projection, [[0.0, 1, 0, 0], [0, 0, 1, 0]], [0.0, 0.0])
    assert concat(context, syntax, MASK).equal(vector(2, 10))
