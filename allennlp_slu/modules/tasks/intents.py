from collections.abc import Sequence
from typing import Optional

import torch
from allennlp.common import Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.modules import Seq2VecEncoder

from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.data.fields import INTENT_NAMESPACE
from allennlp_slu.errors import DataError
from allennlp_slu.modules.label_decoders import LabelDecoder, LinearDecoder
from allennlp_slu.modules.tasks.task import Task


class IntentTask(Task):
    """The `intents` section of `joint_slu`.

    # Parameters

    pooler : Makes one vector of the words. With none, intents read the summary vector.
    multi : Whether an utterance may have several intents, each with a sigmoid of its own.
    voting : Whether each word scores the intents and votes, in place of a pooled vector.
    label_smoothing : In training, this share of each target is spread evenly over the choices.
    max_intents : With `multi`: a small head predicts how many intents to take, up to this many.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        pooler: Optional[Lazy[Seq2VecEncoder]] = None,
        decoder: Lazy[LabelDecoder] = Lazy(LinearDecoder),
        multi: bool = False,
        voting: bool = False,
        loss_weight: float = 1.0,
        label_smoothing: float = 0.0,
        max_intents: Optional[int] = None,
    ) -> None:
        super().__init__(vocab, INTENT_NAMESPACE, decoder, loss_weight)
        if not 0 <= label_smoothing < 1:
            raise ConfigurationError(f"label_smoothing must be in [0, 1), not {label_smoothing}.")
        if max_intents is not None and (not multi or max_intents < 2):
            raise ConfigurationError("max_intents needs `multi: true`, and must be at least 2.")
        if voting and pooler is not None:
            raise ConfigurationError(
                "With `voting`, each word scores the intents, so there is no `pooler`. "
                "To keep syntax_aware, make it the model's `encoder`."
            )
        if not self.labels:
            raise DataError(
                "No utterance of the training data has an intent. Annotate some, or leave "
                "`intents` out of the model."
            )
        self.pooler = pooler
        self.multi = multi
        self.voting = voting
        self.max_intents = max_intents
        self._label_smoothing = label_smoothing

    def check_trainable(self, utterance: Utterance) -> None:
        if not self.multi and len(utterance.intents or ()) > 1:
            raise DataError(
                f"{utterance.place}: the utterance has several intents, and the model predicts "
                "one. Set `multi: true` in the model's `intents`."
            )
        if self.max_intents is not None and len(utterance.intents or ()) > self.max_intents:
            raise DataError(
                f"{utterance.place}: the utterance has more than {self.max_intents} intents. "
                "Raise `max_intents`."
            )

    def loss(
        self,
        logits: torch.Tensor,
        mask: torch.Tensor,
        gold: torch.Tensor,
        utterances: Sequence[Utterance],
    ) -> torch.Tensor:
        """Cross-entropy or, for several intents, the sum of each one's binary cross-entropy.

        It is averaged over the positions of the annotated rows. `logits` and `mask` are a
        `Stage`'s, and `gold` is the reader's `intents`.
        """
        logits = logits.float()
        # Shape: (batch_size, num_intents)
        targets = (gold.unsqueeze(-1) == torch.arange(len(self.labels), device=gold.device)).any(1)
        smoothing = self._label_smoothing if self.training else 0.0
        choices = 2 if self.multi else len(self.labels)
        shares = (targets.unsqueeze(1) * (1 - smoothing) + smoothing / choices).expand_as(logits)
        if self.multi:
            rows = mask.new_tensor([u.intents is not None and bool(u.words) for u in utterances])
            losses = torch.nn.functional.binary_cross_entropy_with_logits(
                logits, shares, reduction="none"
            )
        else:
            rows = mask.new_tensor([len(u.intents or ()) == 1 for u in utterances]) & targets.any(1)
            losses = -shares * logits.log_softmax(dim=-1)
        usable = mask & rows.unsqueeze(1)
        total = losses.sum(dim=-1).masked_fill(~usable, 0).sum()
        return self.loss_weight * total / usable.sum().clamp(min=1)
