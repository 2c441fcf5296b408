from collections.abc import Sequence

import torch

from allennlp_slu.corpus.utterance import Utterance


class IntentCounter(torch.nn.Linear):
    """Scores how many intents an utterance has. Output `i` stands for `i + 1` intents."""

    def loss(self, logits: torch.Tensor, utterances: Sequence[Utterance]) -> torch.Tensor:
        """The mean cross-entropy over the rows whose number of intents it can express."""
        counts = [len(each.intents or ()) if each.words else 0 for each in utterances]
        gold = torch.tensor(counts, device=logits.device) - 1
        gold = gold.masked_fill(gold >= self.out_features, -1)
        total = torch.nn.functional.cross_entropy(
            logits.float(), gold, ignore_index=-1, reduction="sum"
        )
        return total / (gold >= 0).sum().clamp(min=1)
