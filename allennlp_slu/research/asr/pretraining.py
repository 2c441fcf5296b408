"""Further pre-training of an encoder, whose run leaves it in `encoder/` for `model_name`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Optional

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.training import GradientDescentTrainer
from allennlp.training.callbacks import TrainerCallback
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForMaskedLM, AutoTokenizer

from allennlp_slu.data.pretrained import fetching
from allennlp_slu.modules.packing import piece_states
from allennlp_slu.modules.quick_dropout import use_quick_dropout

# Rows of piece ids, each with its special pieces.
Rows = Sequence[Sequence[int]]


class Pretraining(Model):
    """An encoder with a masked-language-model head. One that comes without a head gets a new one.

    # Parameters

    mask_probability : The share of pieces to predict. Of those, 80% are hidden, 10% are replaced
        at random and 10% are left.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        model_name: str,
        mask_probability: float = 0.15,
        serialization_dir: Optional[str] = None,
    ) -> None:
        super().__init__(vocab, serialization_dir=serialization_dir)
        if not 0 < mask_probability <= 1:
            raise ConfigurationError(f"mask_probability must be in (0, 1], not {mask_probability}.")
        self._mask_probability = mask_probability
        with fetching(model_name):
            self._tokenizer = AutoTokenizer.from_pretrained(model_name)
            self.masked_lm = AutoModelForMaskedLM.from_pretrained(model_name, dtype=torch.float32)
        heads = [name for name in ("cls", "lm_head") if hasattr(self.masked_lm, name)]
        if not heads or self._tokenizer.mask_token_id is None:
            raise ConfigurationError(f"Pre-training takes a kind of BERT or RoBERTa: {model_name}.")
        self._head_name = heads[0]
        use_quick_dropout(self.masked_lm)
        self.train()

    def padded(self, rows: Rows) -> tuple[torch.Tensor, torch.Tensor]:
        """The ids, and which of them are real."""
        tensors = [torch.tensor(row, device=self.masked_lm.device) for row in rows]
        ids = pad_sequence(tensors, batch_first=True, padding_value=-1)
        return ids.masked_fill(ids < 0, self._tokenizer.pad_token_id), ids >= 0

    def states(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        return piece_states(self.masked_lm.base_model, ids, mask)

    def is_special(self, ids: torch.Tensor) -> torch.Tensor:
        return torch.isin(ids, ids.new_tensor(self._tokenizer.all_special_ids))

    def corrupted(self, ids: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The ids as the encoder is to see them, and which of them it must predict."""
        chance, kind = torch.rand(2, *ids.shape, device=ids.device)
        chosen = (chance < self._mask_probability) & ~self.is_special(ids)
        noise = torch.where(kind < 0.9, self.random_pieces(ids), ids)
        noise = noise.masked_fill(kind < 0.8, self._tokenizer.mask_token_id)
        return torch.where(chosen, noise, ids), chosen

    def random_pieces(self, ids: torch.Tensor) -> torch.Tensor:
        return torch.randint_like(ids, len(self._tokenizer))

    def masked_loss(self, rows: Rows) -> torch.Tensor:
        ids, mask = self.padded(rows)
        seen, chosen = self.corrupted(ids)
        # The head costs as much as a small encoder, so it runs only where there is a target.
        logits = getattr(self.masked_lm, self._head_name)(self.states(seen, mask)[chosen])
        total = torch.nn.functional.cross_entropy(logits.float(), ids[chosen], reduction="sum")
        return total / chosen.sum().clamp(min=1)

    def save_encoder(self, folder: Path) -> None:
        with fetching(str(folder.parent)):
            self.masked_lm.save_pretrained(folder)
            self._tokenizer.save_pretrained(folder)


@TrainerCallback.register("save_encoder")
class SaveEncoder(TrainerCallback):
    """When pre-training ends, writes its best weights to the run's `encoder/`."""

    def on_start(self, trainer: GradientDescentTrainer, **_: Any) -> None:
        if not isinstance(trainer.model, Pretraining):
            raise ConfigurationError("save_encoder is for the pre-training models.")

    def on_end(
        self,
        trainer: GradientDescentTrainer,
        metrics: dict[str, Any] | None = None,
        is_primary: bool = True,
        **_: Any,
    ) -> None:
        if is_primary and metrics is not None:  # A run that was stopped has none.
            trainer.model.save_encoder(Path(self.serialization_dir, "encoder"))
