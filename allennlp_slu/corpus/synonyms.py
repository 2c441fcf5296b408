"""Where data gives a slot's text a canonical value."""

from collections.abc import Iterable, Iterator

from allennlp_slu.corpus.utterance import Corpus, Place, Synonym, folded


def mappings(corpus: Corpus) -> list[Synonym]:
    """The values on the examples' slots, and then the listed synonyms."""
    inline = (
        Synonym(utterance.text[slot.start : slot.end], slot.value, slot.name, utterance.place)
        for utterance in corpus.utterances
        for slot in utterance.slots or ()
    )
    # A prediction repeats the text as its value, which maps nothing.
    return [each for each in inline if each.value not in (None, each.text)] + corpus.synonyms


def conflicts(synonyms: Iterable[Synonym]) -> Iterator[tuple[Place | None, str]]:
    """Each further value that a text is given, for the same slot or for any."""
    first: dict[tuple[str | None, str], Synonym] = {}
    told = set()
    for each in synonyms:
        key = each.slot, folded(each.text)
        earlier = first.setdefault(key, each)
        if each.value != earlier.value and (key, repr(each.value)) not in told:
            told.add((key, repr(each.value)))
            yield (
                each.place,
                (
                    f"the {each.slot or 'synonym'} {each.text!r} has the value {each.value!r} "
                    f"here, and {earlier.value!r} at {earlier.place}."
                ),
            )
