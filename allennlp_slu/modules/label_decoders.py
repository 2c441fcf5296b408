"""From states to a score for each label: a linear layer, or LCLR."""

from collections.abc import Sequence
from typing import Optional, cast

import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError


class LabelDecoder(torch.nn.Module, Registrable):
    """The last step of a task: a score for each label.

    A subclass has `label_vectors`, of shape `(num_labels, input_dim)`, as a parameter or property.
    """

    default_implementation = "linear"

    def __init__(self, input_dim: int, num_labels: int) -> None:
        super().__init__()
        self.input_dim = input_dim
        self.num_labels = num_labels

    def join(self, decoders: Sequence["LabelDecoder"]) -> None:
        """Called once with the decoders of all tasks, this one included, in case it shares."""

    def vectors_among_states(self) -> torch.Tensor:
        """The label vectors at the width of the states, for a model that attends to them."""
        return cast(torch.Tensor, self.label_vectors)

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        """Maps `(..., input_dim)` to `(..., num_labels)`."""
        raise NotImplementedError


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


@LabelDecoder.register("lclr")
class Lclr(LabelDecoder):
    """LCLR (Zhu et al. 2023): a state's scores are its coordinates among the label vectors.

    With those vectors as the rows of V, the least-squares coordinates of h are (V Vᵀ)⁻¹ V h. So
    this is a linear layer with no bias, learned in another way.

    # Parameters

    basis : `joint` solves one system over the labels of every task that has this option, as the
        paper's prose does. `per_task` uses this task's labels alone, as its equations do.
    ridge : This share of the mean of V Vᵀ's diagonal is added to that diagonal.
    basis_dim : If given, states are first projected to this width, which the labels must fit in.
    """

    def __init__(
        self,
        input_dim: int,
        num_labels: int,
        basis: str = "joint",
        ridge: float = 1e-3,
        basis_dim: Optional[int] = None,
    ) -> None:
        super().__init__(input_dim, num_labels)
        if basis not in ("joint", "per_task"):
            raise ConfigurationError(f"basis must be 'joint' or 'per_task', not {basis!r}.")
        if ridge < 0 or (basis_dim is not None and basis_dim < 1):
            raise ConfigurationError("ridge must not be negative, and basis_dim must be positive.")
        self._joint = basis == "joint"
        self._ridge = ridge
        self.projection: torch.nn.Module = torch.nn.Identity()
        if basis_dim is not None:
            self.projection = torch.nn.Linear(input_dim, basis_dim, bias=False)
            torch.nn.init.orthogonal_(self.projection.weight)
        self.label_vectors = torch.nn.Parameter(torch.empty(num_labels, basis_dim or input_dim))
        # With N(0, 1) rows the scores are about √width too small, and little data fails to train.
        torch.nn.init.orthogonal_(self.label_vectors)
        # A tuple, so that torch does not take the other tasks' decoders for submodules.
        self._members: tuple[Lclr, ...] = (self,)
        self._solved: torch.Tensor | None
        self.register_buffer("_solved", None, persistent=False)

    def join(self, decoders: Sequence[LabelDecoder]) -> None:
        if self._joint:
            self._members = tuple(d for d in decoders if isinstance(d, Lclr) and d._joint)
        self._check_room()
        if self is self._members[0] and len(self._members) > 1:
            with torch.no_grad():
                rows = torch.nn.init.orthogonal_(self._basis())
                shares = rows.split([member.num_labels for member in self._members])
                for member, share in zip(self._members, shares, strict=True):
                    member.label_vectors.copy_(share)

    def _check_room(self) -> None:
        widths = sorted({member.label_vectors.size(1) for member in self._members})
        count = sum(member.num_labels for member in self._members)
        if len(widths) > 1:
            raise ConfigurationError(
                f"A joint lclr basis has one width, but the tasks have {widths}. Give their "
                'decoders the same `basis_dim`, or `basis: "per_task"`.'
            )
        if count > widths[0]:
            raise ConfigurationError(
                f"lclr needs a width of at least its {count} labels, but has {widths[0]}. Give "
                f'each lclr decoder `basis_dim: {count}` or more, or use the "linear" decoder.'
            )

    def _basis(self) -> torch.Tensor:
        return torch.cat([member.label_vectors for member in self._members])

    def weight(self) -> torch.Tensor:
        """This task's rows of (V Vᵀ)⁻¹ V, in float32."""
        self._check_room()
        basis = self._basis().float()
        gram = basis @ basis.T
        ridge = self._ridge * gram.diagonal().mean() * torch.eye(len(gram), device=gram.device)
        first = sum(member.num_labels for member in self._members[: self._members.index(self)])
        # `solve` would wait for a GPU to check the result. The trainer checks the loss.
        return torch.linalg.solve_ex(gram + ridge, basis).result[first : first + self.num_labels]

    def vectors_among_states(self) -> torch.Tensor:
        if isinstance(self.projection, torch.nn.Linear):
            return self.label_vectors @ self.projection.weight
        return self.label_vectors

    def freeze(self) -> None:
        """Solves the system once and for all."""
        self._solved = self.weight().detach()

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        states = self.projection(states)
        with torch.autocast(states.device.type, enabled=False):
            weight = self.weight() if self._solved is None else self._solved
            return torch.nn.functional.linear(states.float(), weight)
