import torch
from allennlp.common import Lazy
from allennlp.data import Vocabulary

from allennlp_slu.corpus.tags import OUTSIDE
from allennlp_slu.data.fields import NO_LABEL, SLOT_NAMESPACE
from allennlp_slu.errors import DataError
from allennlp_slu.frames.tag_chain import Transitions
from allennlp_slu.modules.label_decoders import LabelDecoder, LinearDecoder
from allennlp_slu.modules.tasks.crf import Crf
from allennlp_slu.modules.tasks.task import Task


class SlotTask(Task):
    """The `slots` section of `joint_slu`. With `crf`, it also learns tag transitions."""

    def __init__(
        self,
        vocab: Vocabulary,
        decoder: Lazy[LabelDecoder] = Lazy(LinearDecoder),
        crf: bool = False,
        loss_weight: float = 1.0,
    ) -> None:
        if not vocab.get_token_to_index_vocabulary(SLOT_NAMESPACE).keys() - {OUTSIDE}:
            raise DataError(
                "No utterance of the training data has a slot. Annotate some, or leave `slots` "
                "out of the model (in a shipped config: `slots:: false`)."
            )
        vocab.add_token_to_namespace(OUTSIDE, SLOT_NAMESPACE)
        super().__init__(vocab, SLOT_NAMESPACE, decoder, loss_weight)
        self.crf = Crf(len(self.labels)) if crf else None

    def transitions(self) -> Transitions | None:
        if (crf := self.crf) is None:
            return None
        parameters = crf.transitions, crf.start_transitions, crf.end_transitions
        return Transitions(*(each.detach().cpu().numpy() for each in parameters))

    def loss(self, logits: torch.Tensor, mask: torch.Tensor, gold: torch.Tensor) -> torch.Tensor:
        """The negative log-likelihood for each word whose tag is known.

        A CRF scores whole rows, so it leaves out a row with any unknown tag.
        """
        logits = logits.float()
        usable = mask & (gold != NO_LABEL)
        if self.crf is None:
            losses = -logits.log_softmax(dim=-1).gather(-1, gold.clamp(min=0).unsqueeze(-1))
            total = losses.squeeze(-1).masked_fill(~usable, 0).sum()
        else:
            rows = (usable == mask).all(dim=1)
            usable = usable & rows.unsqueeze(1)
            # A batch with no such row still runs, since `distributed` waits for every gradient.
            scale, rows = (1, rows) if rows.any() else (0, ~rows)
            with torch.autocast(logits.device.type, enabled=False):
                total = -scale * self.crf(logits[rows], gold[rows].clamp(min=0), mask[rows])
        return self.loss_weight * total / usable.sum().clamp(min=1)
