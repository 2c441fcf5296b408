import torch

from allennlp_slu.modules.label_decoders.label_decoder import LabelDecoder


@LabelDecoder.register("linear")
class LinearDecoder(LabelDecoder):
    """An ordinary linear layer. Its label vectors are the rows of its weight."""

    def __init__(self, input_dim: int, num_labels: int) -> None:
        super().__init__(input_dim, num_labels)
        self.linear = torch.nn.Linear(input_dim, num_labels)

    @property
    def label_vectors(self) -> torch.Tensor:
        return self.linear.weight

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        return self.linear(states)
