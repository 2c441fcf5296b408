"""DCFM, and the fusion methods that the SAT paper measures it against."""

import math

import torch
from allennlp.common import Registrable

from allennlp_slu.modules.encoding import mean_of_words
from allennlp_slu.modules.masked_attention import MaskedLayer


class Fuser(torch.nn.Module, Registrable):
    """Joins the backbone's states to those of the syntax-aware layer."""

    default_implementation = "dcfm"

    # True promises that each output position depends on the same input position alone. A pooler
    # then passes only position 0.
    positionwise = False

    def __init__(self, input_dim: int) -> None:
        super().__init__()
        self.input_dim = input_dim

    def forward(
        self, context: torch.Tensor, syntax: torch.Tensor, mask: torch.Tensor
    ) -> torch.Tensor:
        """Both branches and the result are `(batch_size, 1 + num_tokens, input_dim)`.

        Position 0 is the summary. `mask` is `(batch_size, 1 + num_tokens)`, and false at padding.
        """
        raise NotImplementedError


@Fuser.register("dcfm")
class Dcfm(Fuser):
    """SAT's dual context fusion module (equations 3 to 7), for context h and syntax s:

        gate = sigmoid(W1 [h; s] + b1)
        a    = W3 tanh(W2 (gate ⊙ s) + b2) + b3
        y    = α h + β a + (1 − α)(1 − β) LayerNorm(h + a),   β = 1 − α

    α is the sigmoid of one learned number, so it starts at 0.5 and stays inside (0, 1).
    """

    positionwise = True

    def __init__(self, input_dim: int) -> None:
        super().__init__(input_dim)
        self.gate = torch.nn.Linear(2 * input_dim, input_dim)
        # One module, or the stock trainer's confidence check sees a bias right before the norm.
        self.refine = torch.nn.Sequential(
            torch.nn.Linear(input_dim, input_dim),
            torch.nn.Tanh(),
            torch.nn.Linear(input_dim, input_dim),
        )
        self.norm = torch.nn.LayerNorm(input_dim)
        self.balance = torch.nn.Parameter(torch.zeros(1))

    def forward(
        self, context: torch.Tensor, syntax: torch.Tensor, mask: torch.Tensor
    ) -> torch.Tensor:
        gate = self.gate(torch.cat([context, syntax], dim=-1)).sigmoid()
        filtered = self.refine(gate * syntax)
        alpha = self.balance.sigmoid()
        beta = 1 - alpha
        return alpha * context + beta * filtered + beta * alpha * self.norm(context + filtered)


@Fuser.register("none")
class SyntaxAlone(Fuser):
    """The syntax branch, with no fusion."""

    positionwise = True

    def forward(
        self, context: torch.Tensor, syntax: torch.Tensor, mask: torch.Tensor
    ) -> torch.Tensor:
        return syntax


@Fuser.register("add")
class Add(Fuser):
    """The sum of the branches."""

    positionwise = True

    def forward(
        self, context: torch.Tensor, syntax: torch.Tensor, mask: torch.Tensor
    ) -> torch.Tensor:
        return context + syntax


@Fuser.register("concat")
class Concat(Fuser):
    """The branches side by side, projected back to `input_dim`."""

    positionwise = True

    def __init__(self, input_dim: int) -> None:
        super().__init__(input_dim)
        self.projection = torch.nn.Linear(2 * input_dim, input_dim)

    def forward(
        self, context: torch.Tensor, syntax: torch.Tensor, mask: torch.Tensor
    ) -> torch.Tensor:
        return self.projection(torch.cat([context, syntax], dim=-1))


# The SAT paper names each of the next four in a line and gives no equations, and none was made to
# join two branches of a text encoder. So these are our readings, for context h and syntax s.
@Fuser.register("leam")
class Leam(Fuser):
    """After LEAM (Wang et al. 2018), with the syntax states in the place of its class embeddings.

    u_t = max_j ReLU(cos(h_t, s_j)),   y_t = h_t + Σ_j softmax(u)_j s_j
    """

    def forward(
        self, context: torch.Tensor, syntax: torch.Tensor, mask: torch.Tensor
    ) -> torch.Tensor:
        first, second = (torch.nn.functional.normalize(each, dim=-1) for each in (context, syntax))
        cosines = (first @ second.transpose(1, 2)).relu().masked_fill(~mask.unsqueeze(1), 0)
        weights = cosines.amax(dim=-1).masked_fill(~mask, float("-inf")).softmax(dim=-1)
        return context + weights.unsqueeze(1) @ syntax


@Fuser.register("aimnet")
class AimNet(Fuser):
    """After aimNet (Liu et al. 2020): each branch attends to the other, through one shared layer.

    y = LayerNorm(Layer(h reads s) + Layer(s reads h))
    """

    def __init__(self, input_dim: int, dropout: float = 0.1) -> None:
        super().__init__(input_dim)
        self.layer = MaskedLayer(input_dim, math.gcd(input_dim, 8), 4 * input_dim, dropout)
        self.norm = torch.nn.LayerNorm(input_dim)

    def forward(
        self, context: torch.Tensor, syntax: torch.Tensor, mask: torch.Tensor
    ) -> torch.Tensor:
        visible = mask.unsqueeze(1)
        return self.norm(
            self.layer(context, visible, syntax) + self.layer(syntax, visible, context)
        )


@Fuser.register("sknet")
class SkNet(Fuser):
    """After SKNet (Li et al. 2019): for each channel, the utterance chooses between the branches.

    (g, 1 − g) = softmax over the branches of W2 ReLU(LayerNorm(W1 mean(h + s)))
    y = g ⊙ h + (1 − g) ⊙ s

    Layer norm stands in for batch norm, so that an answer does not depend on its batch.
    """

    def __init__(self, input_dim: int) -> None:
        super().__init__(input_dim)
        narrow = max(input_dim // 16, 32)
        self.selection = torch.nn.Sequential(
            torch.nn.Linear(input_dim, narrow, bias=False),
            torch.nn.LayerNorm(narrow),
            torch.nn.ReLU(),
            torch.nn.Linear(narrow, 2 * input_dim, bias=False),
        )

    def forward(
        self, context: torch.Tensor, syntax: torch.Tensor, mask: torch.Tensor
    ) -> torch.Tensor:
        scores = self.selection(mean_of_words(context + syntax, mask))
        shares = scores.unflatten(-1, (2, self.input_dim)).softmax(dim=1)
        return shares[:, :1] * context + shares[:, 1:] * syntax


@Fuser.register("gate")
class Gate(Fuser):
    """After the gate unit of Li et al. (2018). It is also DCFM's gate without the later layers.

    y = h + sigmoid(W [h; s] + b) ⊙ s
    """

    positionwise = True

    def __init__(self, input_dim: int) -> None:
        super().__init__(input_dim)
        self.gate = torch.nn.Linear(2 * input_dim, input_dim)

    def forward(
        self, context: torch.Tensor, syntax: torch.Tensor, mask: torch.Tensor
    ) -> torch.Tensor:
        return context + self.gate(torch.cat([context, syntax], dim=-1)).sigmoid() * syntax
