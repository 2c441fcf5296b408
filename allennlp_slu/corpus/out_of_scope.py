"""Labels that mean "none of the intents"."""

from collections.abc import Container
from dataclasses import replace

from allennlp_slu.corpus.utterance import KNOWN_OUT_OF_SCOPE, Utterance
from allennlp_slu.errors import DataError


def mark_out_of_scope(utterance: Utterance, label: str | None) -> Utterance:
    """Takes the intent from a row labelled `label`, or with a known name for out of scope."""
    intents = utterance.intents or ()
    # AllenNLP reads a config's "None" as null, so there that label is written with a space.
    named = label is not None and label.strip() in map(str.strip, intents)
    if named and len(intents) > 1:
        raise DataError(f"{utterance.place}: the row is out of scope and also has an intent.")
    known = () if utterance.in_scope else KNOWN_OUT_OF_SCOPE
    if len(intents) == 1 and (named or intents[0] in known):
        return replace(utterance, intents=(), out_of_scope_label=intents[0], in_scope=False)
    return utterance


def with_own_intent(utterance: Utterance, intents: Container[str]) -> Utterance:
    """Gives a row its label back if that is among `intents`, as in a model of Rasa data."""
    label = utterance.out_of_scope_label
    if label is None or label not in intents:
        return utterance
    return replace(utterance, intents=(label,), out_of_scope_label=None, in_scope=True)
