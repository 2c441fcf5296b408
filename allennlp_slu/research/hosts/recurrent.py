"""The hosts' BiLSTM, and the encoder that GL-GIN, GISCo and Co-guiding Net share."""

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.modules import Seq2SeqEncoder

from allennlp_slu.modules.quick_dropout import QuickDropout
from allennlp_slu.research.hosts.layers import softmax_over, unpadded


@Seq2SeqEncoder.register("slu_bilstm")
class BiLstm(Seq2SeqEncoder):
    """One layer with dropout on its input. `width` counts both directions. Padding comes out as 0.

    On a CPU, torch's fused LSTM takes no packed sequences. So each direction is an LSTM of its own,
    and the second reads each row reversed within its length.
    """

    def __init__(self, input_dim: int, width: int, dropout: float = 0.0) -> None:
        super().__init__()
        if width % 2:
            raise ConfigurationError(f"A BiLSTM's width must be even, not {width}.")
        self.forwards = torch.nn.LSTM(input_dim, width // 2, batch_first=True)
        self.backwards = torch.nn.LSTM(input_dim, width // 2, batch_first=True)
        self._dropout = QuickDropout(dropout)

    def get_input_dim(self) -> int:
        return self.forwards.input_size

    def get_output_dim(self) -> int:
        return 2 * self.forwards.hidden_size

    def is_bidirectional(self) -> bool:
        return True

    def forward(self, inputs: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        inputs = self._dropout(inputs)
        positions = torch.arange(mask.size(1), device=mask.device)
        mirror = torch.where(mask, mask.sum(dim=1, keepdim=True) - 1 - positions, positions)

        def mirrored(states: torch.Tensor) -> torch.Tensor:
            return states.gather(1, mirror.unsqueeze(-1).expand_as(states))

        both = [self.forwards(inputs)[0], mirrored(self.backwards(mirrored(inputs))[0])]
        return unpadded(torch.cat(both, dim=-1), mask)


@Seq2SeqEncoder.register("self_attentive")
class SelfAttentive(Seq2SeqEncoder):
    """One attention head over the embeddings, beside a BiLSTM over them (Qin et al. 2019).

    Padding is masked, which the references leave out.

    # Parameters

    scale_after_softmax : Divides the weights by the root of `key_dim`, and not the scores, as the
        code of GL-GIN and of Co-guiding Net does.
    """

    def __init__(
        self,
        input_dim: int,
        width: int = 256,
        key_dim: int = 1024,
        value_dim: int = 128,
        dropout: float = 0.4,
        scale_after_softmax: bool = False,
    ) -> None:
        super().__init__()
        self._scale_after_softmax = scale_after_softmax
        self.lstm = BiLstm(input_dim, width, dropout)
        self.query = torch.nn.Linear(input_dim, key_dim)
        self.key = torch.nn.Linear(input_dim, key_dim, bias=False)
        self.value = torch.nn.Linear(input_dim, value_dim)
        self._dropout = QuickDropout(dropout)

    def get_input_dim(self) -> int:
        return self.lstm.get_input_dim()

    def get_output_dim(self) -> int:
        return self.value.out_features + self.lstm.get_output_dim()

    def is_bidirectional(self) -> bool:
        return False

    def forward(self, inputs: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        dropped = self._dropout(inputs)
        # Queries and keys are far wider than the embeddings, so their layers are multiplied first.
        query, key = self.query, self.key.weight
        scores = (dropped @ (query.weight.T @ key) + query.bias @ key) @ dropped.transpose(1, 2)
        root, visible = len(key) ** 0.5, mask.unsqueeze(1)
        if self._scale_after_softmax:
            weights = softmax_over(scores, visible) / root
        else:
            weights = softmax_over(scores / root, visible)
        attended = unpadded(self._dropout(weights @ self.value(dropped)), mask)
        return torch.cat([attended, self.lstm(inputs, mask)], dim=-1)
