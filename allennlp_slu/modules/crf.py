import torch
from allennlp.modules import ConditionalRandomField


class Crf(ConditionalRandomField):
    """AllenNLP's CRF, which sums over paths by matrix products.

    The stock sum makes a `(batch_size, num_tags, num_tags)` tensor for each word. The weights and
    the likelihood are the same.
    """

    def __init__(self, num_tags: int) -> None:
        super().__init__(num_tags)
        # A short run cannot undo random transitions, so they start with no opinion.
        for parameter in (self.transitions, self.start_transitions, self.end_transitions):
            torch.nn.init.zeros_(parameter)

    def log_likelihoods(
        self, logits: torch.Tensor, tags: torch.Tensor, mask: torch.Tensor
    ) -> torch.Tensor:
        """One for each row, where `forward` gives their sum."""
        joint = self._joint_likelihood(logits, self.transitions, tags, mask)
        return joint - self._input_likelihood(logits, self.transitions, mask)

    def _input_likelihood(
        self, logits: torch.Tensor, transitions: torch.Tensor, mask: torch.Tensor
    ) -> torch.Tensor:
        # Each column has a 1, and each row of `shares` below has one, so nothing overflows.
        ceiling = transitions.detach().amax(dim=0)
        steps = (transitions - ceiling).exp()
        first, *others = logits.unbind(dim=1)
        alpha = self.start_transitions + first
        for scores, present in zip(others, mask.unbind(dim=1)[1:], strict=True):
            peak = alpha.detach().amax(dim=1, keepdim=True)
            # The floor keeps clear of subnormal numbers, on which a CPU is very slow.
            shares = (alpha - peak).clamp(min=-50).exp()
            stepped = (shares @ steps).log() + (peak + ceiling) + scores
            alpha = torch.where(present.unsqueeze(1), stepped, alpha)
        return (alpha + self.end_transitions).logsumexp(dim=1)
