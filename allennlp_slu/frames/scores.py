"""What a network says about one utterance, before it is decoded."""

from typing import NamedTuple

from allennlp_slu.frames.tag_chain import Scores


class RowScores(NamedTuple):
    """Unpadded arrays. What the model does not predict is `None`."""

    # Shape: (num_voters, num_intents)
    intents: Scores | None = None
    # Shape: (num_words, num_tags)
    slots: Scores | None = None
    # For one intent, for two, and so on. Shape: (max_intents,)
    intent_count: Scores | None = None
    # Shape: (dim,)
    summary: Scores | None = None
