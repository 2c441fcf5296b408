import torch
from allennlp.common import FromParams, Lazy
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary

from allennlp_slu.modules.label_decoders import LabelDecoder


class Task(torch.nn.Module, FromParams):
    """What both tasks have: labels, a kind of decoder and a weight in the loss."""

    def __init__(
        self, vocab: Vocabulary, namespace: str, decoder: Lazy[LabelDecoder], loss_weight: float
    ) -> None:
        super().__init__()
        if loss_weight < 0:
            raise ConfigurationError(f"loss_weight must not be negative, but is {loss_weight}.")
        names = vocab.get_index_to_token_vocabulary(namespace)
        self.labels: list[str] = [names[index] for index in range(len(names))]
        self.decoder = decoder
        self.loss_weight = loss_weight
