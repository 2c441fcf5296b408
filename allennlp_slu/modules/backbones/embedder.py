from typing import Optional

import torch
from allennlp.common import Lazy
from allennlp.data import TextFieldTensors
from allennlp.modules import Backbone, Seq2SeqEncoder, TextFieldEmbedder
from allennlp.nn.util import get_text_field_mask

from allennlp_slu.modules.encoding import WordBackbone, mean_of_words, width_arguments


@Backbone.register("slu_embedder")
class EmbedderBackbone(WordBackbone):
    """Any `TextFieldEmbedder`, then an optional `encoder` such as an LSTM.

    The summary is the mean of the words.
    """

    def __init__(
        self, text_field_embedder: TextFieldEmbedder, encoder: Optional[Lazy[Seq2SeqEncoder]] = None
    ) -> None:
        super().__init__()
        self.embedder = text_field_embedder
        width = text_field_embedder.get_output_dim()
        self.encoder = None if encoder is None else encoder.construct(**width_arguments(width))

    def get_output_dim(self) -> int:
        return (self.embedder if self.encoder is None else self.encoder).get_output_dim()

    def forward(self, tokens: TextFieldTensors) -> dict[str, torch.Tensor]:
        states, mask = self.embedder(tokens), get_text_field_mask(tokens)
        if self.encoder is not None:
            states = self.encoder(states, mask)
        return {"states": states, "mask": mask, "summary": mean_of_words(states, mask)}
