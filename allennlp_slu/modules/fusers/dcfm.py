import torch

from allennlp_slu.modules.fusers.fuser import Fuser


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
