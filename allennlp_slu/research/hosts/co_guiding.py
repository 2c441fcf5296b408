from collections.abc import Mapping

import torch
from allennlp.common.checks import ConfigurationError

from allennlp_slu.modules import AuxiliaryLoss, Interaction
from allennlp_slu.modules.encoding import Encoding
from allennlp_slu.modules.interactions import InteractionOutput, Stage
from allennlp_slu.modules.quick_dropout import QuickDropout
from allennlp_slu.modules.tasks import Tasks
from allennlp_slu.research.hosts.host import Host
from allennlp_slu.research.hosts.layers import AttentionBlock, hidden_layer, window
from allennlp_slu.research.hosts.recurrent import BiLstm

_ATTENTION_DROPOUT = 0.1


class _Guide(torch.nn.Module):
    """Two layers of attention within and between words and labels. It returns the words.

    What the second layer would do to the labels is never read, so it is left out.
    """

    def __init__(self, width: int, num_heads: int, dropout: float) -> None:
        super().__init__()
        self.within, self.between = (
            torch.nn.ModuleList(
                AttentionBlock(
                    width, num_heads, dropout, bias=False, attention_dropout=_ATTENTION_DROPOUT
                )
                for _ in range(3)
            )
            for _ in range(2)
        )

    def forward(
        self,
        words: torch.Tensor,
        labels: torch.Tensor,
        near_words: torch.Tensor,
        seen_labels: torch.Tensor,
        seen_words: torch.Tensor,
    ) -> torch.Tensor:
        """Words see `near_words`, labels see `seen_words`, and both see `seen_labels`."""

        def update(
            block: int, own: torch.Tensor, other: torch.Tensor, *visible: torch.Tensor
        ) -> torch.Tensor:
            within = self.within[block](own, own, visible[0])
            return (within + self.between[block](own, other, visible[1])).relu()

        first = update(0, words, labels, near_words, seen_labels)
        labels = update(1, labels, words, seen_labels, seen_words)
        return words + update(2, first, labels, near_words, seen_labels)


@Interaction.register("co_guiding")
class CoGuiding(Host):
    """Co-guiding Net (Xing and Tsang 2022): each task's first answer guides the other's second.

    Each stage has its own pair of decoders, of the configured kind. If no intent is elected, the
    slots get no guidance, where the reference attends to every intent alike.
    """

    votes = True

    def __init__(
        self,
        input_dim: int,
        tasks: Tasks,
        width: int = 256,
        num_heads: int = 4,
        reach: int = 2,
        dropout: float = 0.5,
    ) -> None:
        super().__init__(tasks)
        self._reach = reach
        self.intent_lstm = BiLstm(input_dim, width, dropout)
        self.slot_lstm = BiLstm(input_dim, width, dropout)
        self.first_intent_hidden = hidden_layer(width, width)
        self.first_slot_hidden = hidden_layer(width, width)
        self.first_decoders = tasks.build_decoders({"intents": width, "slots": width})
        self.guided_lstm = BiLstm(width + self.num_intents, width, dropout)
        self.intent_nodes = torch.nn.Parameter(torch.randn(self.num_intents, width))
        self.tag_nodes = torch.nn.Embedding(self.num_tags, width)
        self.intents_guide_slots = _Guide(width, num_heads, dropout)
        self.slots_guide_intents = _Guide(width, num_heads, dropout)
        self.intent_hidden = hidden_layer(2 * width, width)
        self.slot_hidden = hidden_layer(width, width)
        self.decoders = tasks.build_decoders({"intents": width, "slots": width})
        self._dropout = QuickDropout(dropout)

    def forward(self, encoding: Encoding) -> InteractionOutput:
        mask, near = encoding.mask, window(encoding.mask, self._reach)
        for_intents = self._dropout(self.intent_lstm(encoding.states, mask))
        for_slots = self._dropout(self.slot_lstm(encoding.states, mask))
        intents = self.first_decoders["intents"](self.first_intent_hidden(for_intents))
        slots = self.first_decoders["slots"](self.first_slot_hidden(for_slots))

        words = self._dropout(self.guided_lstm(torch.cat([for_slots, intents], dim=-1), mask))
        nodes = self.intent_nodes.expand(len(words), -1, -1)
        elected = self.elected(intents, mask).unsqueeze(1)
        words = self.intents_guide_slots(words, nodes, near, elected, mask.unsqueeze(1))
        tags = self.tag_nodes(slots.argmax(dim=-1))
        guided = self.slots_guide_intents(for_intents, tags, near, near, near)
        voters = self.intent_hidden(torch.cat([for_intents, guided], dim=-1))
        second = Stage(
            self.decoders["intents"](voters), mask, self.decoders["slots"](self.slot_hidden(words))
        )
        return InteractionOutput([Stage(intents, mask, slots), second], words, voters)


@AuxiliaryLoss.register("stage_margins")
class StageMargins(AuxiliaryLoss):
    """Co-guiding Net's margins: the probability that gold labels lose from one stage to the next.

    Both are hinges, averaged over the words. The reference has a sigmoid for the intents' hinge.
    """

    def __init__(
        self,
        tasks: Tasks,
        weight: float = 1.0,
        intent_weight: float = 9e-7,
        slot_weight: float = 0.1,
    ) -> None:
        super().__init__(weight)
        self._multi = tasks.intents is not None and tasks.intents.multi
        self._intent_weight = intent_weight
        self._slot_weight = slot_weight

    def forward(
        self, output: InteractionOutput, mask: torch.Tensor, gold: Mapping[str, torch.Tensor]
    ) -> torch.Tensor:
        intents = [each.intent_logits for each in output.stages if each.intent_logits is not None]
        slots = [each.slot_logits for each in output.stages if each.slot_logits is not None]
        if (len(intents), len(slots)) != (2, 2):
            raise ConfigurationError("stage_margins needs two stages, as `co_guiding` has.")
        total = mask.new_zeros(mask.shape, dtype=torch.float32)
        if "intents" in gold:
            shares = [each.sigmoid() if self._multi else each.softmax(dim=-1) for each in intents]
            total = total + self._intent_weight * _lost(shares, gold["intents"].unsqueeze(1))
        if "tags" in gold:
            shares = [each.softmax(dim=-1) for each in slots]
            total = total + self._slot_weight * _lost(shares, gold["tags"].unsqueeze(-1))
        return total[mask].mean()


def _lost(shares: list[torch.Tensor], labels: torch.Tensor) -> torch.Tensor:
    """For each word, the sum over its gold `labels`, of which a negative one is none."""
    labels = labels.expand(-1, shares[0].size(1), -1)
    return ((shares[0] - shares[1]).relu().gather(-1, labels.clamp(min=0)) * (labels >= 0)).sum(-1)
