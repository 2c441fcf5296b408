"""Our reading of LR-Transformer (Cheng et al. 2021), of which we found only the abstract.

Its outline is the paper's: a middle layer's predictions guide the later layers, and generating the
tags in order is a second task in training. Every equation and size here is unconfirmed.
"""

from collections.abc import Mapping

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.nn.util import add_positional_features

from allennlp_slu.modules import AuxiliaryLoss, Interaction
from allennlp_slu.modules.encoding import Encoding
from allennlp_slu.modules.interactions import InteractionOutput, Stage
from allennlp_slu.modules.quick_dropout import QuickDropout
from allennlp_slu.modules.tasks import Tasks
from allennlp_slu.research.hosts.host import Host
from allennlp_slu.research.hosts.layers import AttentionBlock, resized, softmax_over

# Words further apart count as this far.
_REACH = 8


class _RelativeLayer(torch.nn.Module):
    """A Transformer layer whose heads each learn an offset for every distance between words."""

    def __init__(self, width: int, num_heads: int, dropout: float) -> None:
        super().__init__()
        self.attention = AttentionBlock(width, num_heads, dropout)
        # Each head starts with a liking for one distance, since order reaches it in no other way.
        liked = torch.arange(num_heads).unsqueeze(1) - (num_heads - 1) // 2
        distances = torch.arange(-_REACH, _REACH + 1)
        self.offsets = torch.nn.Parameter(-(distances - liked).abs().clamp(max=4).float())
        self.feedforward = torch.nn.Sequential(
            torch.nn.Linear(width, 4 * width),
            torch.nn.ReLU(),
            torch.nn.Linear(4 * width, width),
            QuickDropout(dropout),
        )
        self.norm = torch.nn.LayerNorm(width)

    def forward(self, states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        positions = torch.arange(mask.size(1), device=mask.device)
        distances = (positions - positions.unsqueeze(1)).clamp(-_REACH, _REACH)
        offsets = self.offsets[:, distances + _REACH]
        states = self.attention(states, states, mask.unsqueeze(1), offsets)
        return self.norm(states + self.feedforward(states))


@Interaction.register("lr_transformer")
class LrTransformer(Host):
    """The summary is the class token. The same decoders give the first guesses and the answer.

    # Parameters

    layers_before, layers_after : Transformer layers, around the point where guesses are fed back.
    """

    def __init__(
        self,
        input_dim: int,
        tasks: Tasks,
        width: int = 128,
        num_heads: int = 8,
        layers_before: int = 2,
        layers_after: int = 4,
        dropout: float = 0.3,
    ) -> None:
        super().__init__(tasks)
        self.projection = resized(input_dim, width)
        self.before, self.after = (
            torch.nn.ModuleList(_RelativeLayer(width, num_heads, dropout) for _ in range(count))
            for count in (layers_before, layers_after)
        )
        self.decoders = tasks.build_decoders({"intents": width, "slots": 2 * width})
        self.intent_embeddings = torch.nn.Linear(self.num_intents, width, bias=False)
        self.tag_embeddings = torch.nn.Linear(self.num_tags, width, bias=False)
        self.tag_pooling = torch.nn.Linear(width, 1, bias=False)
        self._dropout = QuickDropout(dropout)

    def forward(self, encoding: Encoding) -> InteractionOutput:
        states = self.projection(torch.cat([encoding.summary.unsqueeze(1), encoding.states], dim=1))
        states, mask = (
            self._dropout(states),
            torch.nn.functional.pad(encoding.mask, (1, 0), value=True),
        )
        for layer in self.before:
            states = layer(states, mask)
        states = states + self._guesses(states, encoding.mask)
        for layer in self.after:
            states = layer(states, mask)
        intents, slots = self._logits(states)
        return InteractionOutput([Stage(intents, mask[:, :1], slots)], states[:, 1:])

    def _logits(self, states: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        summary, words = states[:, :1], states[:, 1:]
        slots = self.decoders["slots"](torch.cat([words, summary.expand_as(words)], dim=-1))
        return self.decoders["intents"](summary), slots

    def _guesses(self, states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        intents, slots = self._logits(states)
        tags = self.tag_embeddings(slots.softmax(dim=-1))
        weights = softmax_over(self.tag_pooling(tags).transpose(1, 2), mask.unsqueeze(1))
        shares = intents.sigmoid() if self._multi else intents.softmax(dim=-1)
        return torch.cat([self.intent_embeddings(shares) + weights @ tags, tags], dim=1)


@AuxiliaryLoss.register("tag_generation")
class TagGeneration(AuxiliaryLoss):
    """A causal decoder predicts each tag from the gold tags before it, and from the word states.

    # Parameters

    width : That of the interaction's final states.
    agreement : The share of its target that is the tagger's own prediction, and not the gold tag.
    """

    def __init__(
        self,
        tasks: Tasks,
        weight: float = 0.75,
        width: int = 128,
        num_heads: int = 8,
        num_layers: int = 6,
        agreement: float = 0.35,
        dropout: float = 0.3,
    ) -> None:
        super().__init__(weight)
        if tasks.slots is None:
            raise ConfigurationError("tag_generation needs `slots`.")
        self._agreement = agreement
        # Row 0 stands before the first tag.
        self.embeddings = torch.nn.Embedding(1 + len(tasks.slots.labels), width)
        # With the norm after each block, six layers can diverge at a learning rate of 2e-3.
        layer = torch.nn.TransformerDecoderLayer(
            width, num_heads, 4 * width, dropout, batch_first=True, norm_first=True
        )
        self.decoder = torch.nn.TransformerDecoder(layer, num_layers, torch.nn.LayerNorm(width))
        self.output = torch.nn.Linear(width, len(tasks.slots.labels))

    def generated(
        self, states: torch.Tensor, mask: torch.Tensor, tags: torch.Tensor
    ) -> torch.Tensor:
        if states.size(-1) != self.output.in_features:
            raise ConfigurationError(f"Give tag_generation `width: {states.size(-1)}`.")
        earlier = self.embeddings(torch.nn.functional.pad(tags[:, :-1] + 1, (1, 0)))
        return self.output(
            self.decoder(
                add_positional_features(earlier),
                add_positional_features(states),
                tgt_mask=mask.new_ones(mask.size(1), mask.size(1)).triu(1),
                memory_key_padding_mask=~mask,
            )
        )

    def forward(
        self, output: InteractionOutput, mask: torch.Tensor, gold: Mapping[str, torch.Tensor]
    ) -> torch.Tensor:
        tagged = output.stages[-1].slot_logits
        if "tags" not in gold or tagged is None:
            return output.states.new_zeros(())
        tags = gold["tags"]
        logs = self.generated(output.states, mask, tags).float().log_softmax(dim=-1)
        likelihood = logs.gather(-1, tags.clamp(min=0).unsqueeze(-1)).squeeze(-1)
        agreement = (tagged.detach().float().softmax(dim=-1) * logs).sum(dim=-1)
        usable = mask & (tags >= 0)
        total = (1 - self._agreement) * likelihood + self._agreement * agreement
        return -total.masked_fill(~usable, 0).sum() / usable.sum().clamp(min=1)
