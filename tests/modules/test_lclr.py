import copy

import pytest
import torch
from allennlp.common.checks import ConfigurationError

from allennlp_slu.modules.label_decoders import Lclr


def pair(widths=(12, 12), scrambled=True, **options):
    torch.manual_seed(0)
    decoders = [Lclr(widths[0], 3, **options), Lclr(widths[1], 5, **options)]
    for decoder in decoders:
        decoder.join(decoders)
    for decoder in decoders if scrambled else []:
        torch.nn.init.normal_(decoder.label_vectors)
    return decoders


def coefficients(vectors, states):
    return torch.linalg.lstsq(vectors.T, states.T).solution.T


def close(found, expected):
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)


def test_joint_scores_are_least_squares_coefficients():
    (intents, slots), states = pair(ridge=0), torch.randn(7, 12)
    expected = coefficients(torch.cat([intents.label_vectors, slots.label_vectors]), states)
    close(torch.cat([intents(states), slots(states)], dim=-1), expected)


def test_per_task_scores_are_least_squares_coefficients():
    states = torch.randn(7, 12)
    for decoder in pair(ridge=0, basis="per_task"):
        close(decoder(states), coefficients(decoder.label_vectors, states))


def test_a_known_mix_of_label_vectors_comes_back():
    intents, slots = pair(ridge=0)
    intent_mix, slot_mix = torch.tensor([2.0, 0, -1]), torch.tensor([0, 0.5, 0, 0, 3])
    state = intent_mix @ intents.label_vectors + slot_mix @ slots.label_vectors
    close(intents(state), intent_mix)
    close(slots(state), slot_mix)


@pytest.mark.parametrize(("basis", "moves"), [("joint", True), ("per_task", False)])
def test_moving_a_slots_vector_changes_intent_scores_under_the_joint_basis(basis, moves):
    # On a copy, whose decoders must share with each other and not with the originals.
    (intents, slots), states = copy.deepcopy(pair(ridge=0, basis=basis)), torch.randn(4, 12)
    before = intents.eval()(states)
    slots.label_vectors.data[2] += torch.randn(12)
    assert intents(states).allclose(before) != moves


def test_the_joint_basis_starts_orthonormal():
    basis = torch.cat([decoder.label_vectors for decoder in pair(scrambled=False)])
    close(basis @ basis.T, torch.eye(8))


def test_the_ridge_is_a_share_of_the_mean_diagonal():
    decoder = Lclr(2, 2, ridge=0.2)
    decoder.label_vectors.data = torch.tensor([[1.0, 0], [0, 3]])  # The diagonal is 1 and 9.
    close(decoder(torch.ones(2)), torch.tensor([1 / (1 + 1), 3 / (9 + 1)]))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_mixed_precision_changes_nothing_even_when_two_labels_collide(dtype):
    (intents, slots), states = pair(), torch.randn(4, 12).to(dtype)
    slots.label_vectors.data[0] = intents.label_vectors[0]
    with torch.autocast("cpu", dtype=dtype):
        scores = intents(states)
    scores.sum().backward()
    assert scores.equal(intents(states.float()))
    assert slots.label_vectors.grad.isfinite().all()


def test_basis_dim_makes_room_and_joins_unequal_widths():
    with pytest.raises(ConfigurationError, match=r"8 labels, but has 6.*basis_dim: 8"):
        pair(widths=(6, 6))
    with pytest.raises(ConfigurationError, match=r"\[9, 12\].*basis_dim"):
        pair(widths=(9, 12))
    intents, slots = pair(widths=(4, 6), basis_dim=8)
    assert (intents(torch.ones(2, 4)).shape, slots(torch.ones(2, 7, 6)).shape) == (
        (2, 3),
        (2, 7, 5),
    )
