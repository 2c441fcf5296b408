import pytest
import torch
from allennlp.common.checks import ConfigurationError

from allennlp_slu.modules import Fuser
from allennlp_slu.modules.encoding import Encoding
from allennlp_slu.research.comparators.syntax_bert import grouped_attention, word_groups
from allennlp_slu.syntax.masks import MaskRule
from tests import tiny
from tests.building import check_padding_changes_nothing, untrained

ROWS = [
    {"words": ["play", "the", "jazzy"], "heads": [0, 3, 1], "intent": "play"},
    {"text": "turn the lights off in the hall, please", "intent": "off"},
]


def ancestors(*heads):
    return torch.from_numpy(MaskRule().build(len(heads), heads)).unsqueeze(0)


@pytest.fixture
def build(bert, parser, tmp_path):
    def build(name, changes="{}"):
        jsonnet = tiny.shrunk(f"comparators/{name}.jsonnet", bert, parser, changes)
        return untrained(jsonnet, ROWS, tmp_path)

    return build


@pytest.mark.parametrize("name", ["sg_net", "syntax_bert", "k_san"])
def test_it_reads_the_parse_and_not_the_padding(build, name):
    model, forward = build(name, "{summary:: 'mean'}")
    check_padding_changes_nothing(forward, ROWS)
    # The tiny encoder starts with weights so small that its attention hardly counts.
    for weights in model.backbone.parameters():
        if weights.dim() == 2:
            weights.data.normal_(std=0.3)
    first, other = forward([ROWS[0], {**ROWS[0], "heads": [0, 1, 1]}])["intent_logits"]
    assert (first - other).abs().max() > 1e-4
    forward(ROWS)["loss"].backward()
    assert all(each.grad.isfinite().all() for each in model.parameters() if each.requires_grad)


@pytest.mark.parametrize("name", ["syntax_bert", "k_san"])
@pytest.mark.parametrize("mask", ["null", "'full'", "'ancestors_and_children'"])
def test_a_mask_that_is_no_tree_is_refused(build, name, mask):
    changes = f"{{dataset_reader+: {{mask: {mask}, parser: if self.mask != null then 'random'}}}}"
    with pytest.raises(ConfigurationError, match=f'{name} needs .* `mask: "ancestors"`'):
        build(name, changes)[1](ROWS)


def test_sg_net_starts_as_the_mean_of_the_branches():
    fused = Fuser.by_name("sg_net")(1)(torch.tensor([[[2.0]]]), torch.tensor([[[6.0]]]), None)
    assert fused.item() == 4


def test_k_san_remembers_each_path_from_the_root_to_a_leaf(build):
    k_san = build("k_san")[0].interaction
    for linear in (k_san.query, k_san.memory, k_san.output):
        linear.load_state_dict({"weight": torch.eye(tiny.WIDTH), "bias": torch.zeros(tiny.WIDTH)})
    states, mask = torch.eye(4, tiny.WIDTH).unsqueeze(0), torch.ones(1, 4, dtype=torch.bool)
    # The paths are words 0, 1, 2 and words 0, 3. A query of zeros weighs them alike.
    encoding = Encoding(states, mask, torch.zeros(1, tiny.WIDTH), ancestors(0, 1, 2, 1))
    expected = torch.tensor([1 / 6 + 1 / 4, 1 / 6, 1 / 6, 1 / 4])
    torch.testing.assert_close(k_san(encoding).voters[0, 0, :4], expected)


def test_syntax_bert_has_a_mask_for_each_relation_and_distance():
    # After 2 for the word itself: ancestors from 3, descendants from 6, and the others from 9.
    assert word_groups(ancestors(0, 1, 2, 1, 0), max_distance=3)[0].tolist() == [
        [2, 6, 7, 6, 10],
        [3, 2, 6, 10, 11],
        [4, 3, 2, 11, 11],
        [3, 10, 11, 2, 11],
        [10, 11, 11, 11, 2],
    ]


def test_syntax_berts_attention_is_that_of_one_pass_for_each_mask():
    torch.manual_seed(0)
    scores, values, topic = 30 * torch.randn(1, 2, 6, 6), torch.randn(1, 2, 6, 3), torch.randn(6)
    groups = torch.randint(1, 5, (1, 6, 6))
    groups[:, :, -1] = 0
    found = grouped_attention(scores, values, groups, topic) @ values
    for query, row in enumerate(groups[0]):
        contexts = torch.stack(
            [
                scores[0, :, query, None].masked_fill(row != group, -torch.inf).softmax(-1)
                @ values[0]
                for group in row[:-1].unique()
            ]
        ).flatten(1)
        expected = (contexts @ topic).softmax(dim=0) @ contexts
        torch.testing.assert_close(found[0, :, query].flatten(), expected)
