"""Our reading of Phoneme-BERT's pre-training (Sundararaman et al. 2021). Its code is not public."""

from pathlib import Path
from typing import Any

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import TextFieldTensors
from allennlp.models import Model

from allennlp_slu.data.pretrained import fetching
from allennlp_slu.modules.backbones.transformer import piece_tensors
from allennlp_slu.pipeline.stored_files import StoredFiles
from allennlp_slu.research.asr.phoneme_units import STORED_NAME, PhonemeUnits
from allennlp_slu.research.asr.pretraining import Pretraining, Rows


@Model.register("phoneme_bert_pretraining")
class PhonemeBertPretraining(Pretraining):
    """Sums three masked-language-model losses: on the text, on the phonemes, and on both together.

    It reads the `slu_phonemes` reader's instances. The phoneme units become new rows of the
    encoder's embeddings.
    """

    def __init__(self, model_name: str, **kwargs: Any) -> None:
        super().__init__(model_name=model_name, **kwargs)
        if (units := StoredFiles(self.serialization_dir).read(STORED_NAME)) is None:
            raise ConfigurationError("phoneme_bert_pretraining needs the `slu_phonemes` reader.")
        self._units = units
        self._first_id = len(self._tokenizer)
        self._num_ids = self._first_id + len(PhonemeUnits.from_bytes(units))
        with fetching(model_name):
            self.masked_lm.resize_token_embeddings(self._num_ids, mean_resizing=False)

    def views(self, tokens: TextFieldTensors) -> tuple[Rows, Rows, Rows]:
        tensors = piece_tensors(tokens)
        lengths = tensors["piece_mask"].sum(dim=1).tolist()
        both = [row[:n] for row, n in zip(tensors["token_ids"].tolist(), lengths, strict=True)]
        text = [[each for each in row[:-1] if each < self._first_id] for row in both]
        phonemes = [row[:1] + row[len(its) :] for row, its in zip(both, text, strict=True)]
        return text, phonemes, both

    def forward(
        self, tokens: TextFieldTensors, metadata: list[dict[str, Any]], **_: torch.Tensor
    ) -> dict[str, torch.Tensor]:
        return {"loss": torch.stack([self.masked_loss(rows) for rows in self.views(tokens)]).sum()}

    def random_pieces(self, ids: torch.Tensor) -> torch.Tensor:
        units = torch.randint_like(ids, self._first_id, self._num_ids)
        return torch.where(ids < self._first_id, super().random_pieces(ids), units)

    def save_encoder(self, folder: Path) -> None:
        super().save_encoder(folder)
        (folder / STORED_NAME).write_bytes(self._units)
