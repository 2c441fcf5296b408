"""What the hosts inherit."""

from typing import cast

import torch
from allennlp.common.checks import ConfigurationError

from allennlp_slu.modules import Interaction, LabelDecoder
from allennlp_slu.modules.interactions import InteractionOutput, Stage
from allennlp_slu.modules.tasks import Tasks
from allennlp_slu.research.hosts.layers import resized


class Host(Interaction):
    """An interaction between both tasks, whose intents are either pooled or voted on."""

    exportable = False
    votes = False

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        intents, slots = tasks.intents, tasks.slots
        if intents is None or slots is None or intents.pooler or intents.voting != self.votes:
            raise ConfigurationError(
                f"{type(self).__name__} needs `slots`, and `intents` with no `pooler` and with "
                f"`voting: {str(self.votes).lower()}`."
            )
        self.num_intents, self.num_tags = len(intents.labels), len(slots.labels)
        self._multi = intents.multi

    def elected(self, logits: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """The intents that the words vote for, `(batch_size, num_intents)`. There may be none."""
        ballots = logits > 0 if self._multi else logits == logits.amax(dim=-1, keepdim=True)
        counts = (ballots & mask.unsqueeze(-1)).sum(dim=1)
        if self._multi:
            return 2 * counts > mask.sum(dim=1, keepdim=True)
        return counts == counts.amax(dim=1, keepdim=True)


class TwoStreams(Host):
    """What Co-Interactive and HAN share: a stream for each task, which attends to its labels."""

    def __init__(self, input_dim: int, tasks: Tasks, width: int) -> None:
        super().__init__(tasks)
        self.projection = resized(input_dim, width)
        self.decoders = tasks.build_decoders({"intents": width, "slots": width})

    def with_labels(self, task: str, states: torch.Tensor) -> torch.Tensor:
        """The labels are the very vectors that the task's decoder scores with."""
        labels = cast(LabelDecoder, self.decoders[task]).vectors_among_states()
        return states + (states @ labels.T).softmax(dim=-1) @ labels

    def answer(
        self, intents: torch.Tensor, slots: torch.Tensor, mask: torch.Tensor
    ) -> InteractionOutput:
        pooled = intents.masked_fill(~mask.unsqueeze(-1), float("-inf")).amax(dim=1, keepdim=True)
        stage = Stage(self.decoders["intents"](pooled), mask[:, :1], self.decoders["slots"](slots))
        return InteractionOutput([stage], slots, pooled)
