"""Lets what the assistant asked change how an utterance is read."""

import torch

from allennlp_slu.modules.encoding import Encoding


class ExpectationLayer(torch.nn.Module):
    """Adds to each state a function of it and of the question. It starts as no change."""

    def __init__(self, width: int, num_names: int) -> None:
        super().__init__()
        self.of_state = torch.nn.Linear(width, width)
        self.of_question = torch.nn.Parameter(torch.randn(num_names, width))
        self.output = torch.nn.Linear(width, width, bias=False)
        torch.nn.init.zeros_(self.output.weight)

    def forward(self, encoding: Encoding, asked: torch.Tensor) -> Encoding:
        """`asked` has the shape `(batch_size, num_names)`."""
        question = asked @ self.of_question

        def changed(states: torch.Tensor, question: torch.Tensor) -> torch.Tensor:
            return states + self.output(torch.nn.functional.gelu(self.of_state(states) + question))

        states = changed(encoding.states, question.unsqueeze(1))
        return encoding._replace(states=states, summary=changed(encoding.summary, question))
