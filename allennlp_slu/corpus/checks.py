"""Finds what is wrong or doubtful in data, in time and memory that grow linearly."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC
from typing import NamedTuple

from allennlp_slu.corpus.labels import check_trainable
from allennlp_slu.corpus.private_text import private_in_row
from allennlp_slu.corpus.tags import tags_from_slots
from allennlp_slu.corpus.utterance import Corpus, Utterance, pooled, synonyms_in
from allennlp_slu.corpus.word_split import Limits, cuts_in, fit_splitter, with_words
from allennlp_slu.errors import Place, Refusal
from allennlp_slu.lang.language import language_of
from allennlp_slu.text.inner_cuts import UNSPACED
from allennlp_slu.text.words import folded, plain_name
from allennlp_slu.values.anchors import anchor
from allennlp_slu.values.slot_types import SlotTypes
from allennlp_slu.values.synonyms import SlotValues, conflicts, sifted

UNUSABLE = "Rows that training refuses"
_SPELLINGS = "Labels that differ only in case or spacing"
_CONFLICTING_INTENTS = "Conflicting intents"
_CONFLICTING_SYNONYMS = "Conflicting synonyms"
_ERRORS = (UNUSABLE, _CONFLICTING_INTENTS, _CONFLICTING_SYNONYMS)
# A label with fewer training examples than this is rare.
RARE = 5
_MOST_NAMED = 5


class NamedCorpus(NamedTuple):
    name: str
    # `train`, `dev` or `test`.
    split: str
    corpus: Corpus


class Finding(NamedTuple):
    kind: str
    place: Place | None
    message: str

    @property
    def is_error(self) -> bool:
        return self.kind in _ERRORS


def labels_of(utterance: Utterance) -> Iterator[tuple[str, str]]:
    """Each `("intent", name)` and `("slot", name)`."""
    yield from (("intent", intent) for intent in utterance.intents or ())
    yield from (("slot", slot.name) for slot in utterance.slots or ())


def find_all(parts: Sequence[NamedCorpus], types: SlotTypes) -> list[Finding]:
    synonyms, outvoted = sifted(synonyms_in(pooled(part.corpus for part in parts)))
    return [
        *_unusable_rows(parts),
        *_repeated_texts(parts),
        *(Finding(_CONFLICTING_SYNONYMS, *conflict) for conflict in conflicts(synonyms)),
        *(Finding("Values that are not used", *each) for each in outvoted),
        *_doubtful_labels(parts),
        *_unread_spans(parts, types, SlotValues.fit(synonyms, warns=False)),
        *_colliding_entries(types),
        *dict.fromkeys(_private_rows(parts, types)),  # A template's rows share one line.
    ]


def _private_rows(parts: Sequence[NamedCorpus], types: SlotTypes) -> Iterator[Finding]:
    """The message goes into logs, so it does not quote the row."""
    language = language_of(types.language)
    for row in (row for split, row in _rows(parts) if split == "train"):
        for part in private_in_row(row, language, types.specs)[:1]:
            message = f"the row has {part.what}. If that is real, put an invented one in its place."
            yield Finding("Rows that look private", row.place, message)


def _colliding_entries(types: SlotTypes) -> Iterator[Finding]:
    for slot, typed in types.by_slot.items():
        # Data with no list needs none of the packages that lists import.
        collisions = getattr(typed.type, "collisions", None) if typed.type.kind == "list" else None
        for entries in collisions() if collisions else ():
            named = [
                repr(text) + f" (for {value!r})" * (text != value) for text, value, _ in entries
            ]
            if len(named) > _MOST_NAMED:
                named[_MOST_NAMED - 1 :] = [f"{len(named) - _MOST_NAMED + 1:,} more"]
            yield Finding(
                "List entries that collide",
                types.places.get(slot),
                f"the list of the slot {slot!r} has {', '.join(named[:-1])} and {named[-1]}. A "
                "text that fits several values resolves to null.",
            )


def _unread_spans(
    parts: Sequence[NamedCorpus], types: SlotTypes, values: SlotValues
) -> Iterator[Finding]:
    closed = {name: typed for name, typed in types.by_slot.items() if typed.type.is_closed}
    # An empty list is skipped, since requests will bring its values.
    closed = {
        name: typed for name, typed in closed.items() if types.specs[name].get("values") != []
    }
    now = anchor(timezone=UTC)
    for _, row in _rows(parts) if closed else ():
        # A template's wildcard may fill a slot that otherwise has a list, as a timer's name does.
        own = () if row.from_template and any(e.corpus.templates for e in parts) else row.slots
        for slot in (each for each in own or () if each.name in closed):
            typed, text = closed[slot.name], row.text[slot.start : slot.end]
            if not any(
                typed.resolve(str(e), now) for e in (text, values.value_of(slot.name, text))
            ):
                message = f"the type {typed.type.kind} cannot read the {slot.name} {text!r}."
                yield Finding("Slots that would resolve to null", row.place, message)


def _rows(parts: Sequence[NamedCorpus]) -> Iterator[tuple[str, Utterance]]:
    return ((part.split, each) for part in parts for each in part.corpus.utterances)


def _unusable_rows(parts: Sequence[NamedCorpus]) -> Iterator[Finding]:
    splitter = fit_splitter([row for split, row in _rows(parts) if split == "train"])
    limits = Limits()
    for _, row in _rows(parts):
        try:
            check_trainable(row)
            tags_from_slots(prepared := with_words(row, splitter, limits), report=True)
        except Refusal as refusal:
            yield Finding(UNUSABLE, row.place, str(refusal))
        else:
            # Show each split inside a word, since it may be an annotation slip and not an affix.
            cuts = cuts_in(prepared.whole_words or (), row.slots or ()) if splitter.cuts else ()
            for word, at in (each for each in cuts if not UNSPACED.search(each[0])):
                message = f"{word!r} is learned as {word[:at]!r} and {word[at:]!r}."
                yield Finding("Slots inside words", row.place, message)
        if not row.text.strip():
            yield Finding("Blank text", row.place, "the row teaches nothing.")


def _shown(row: Utterance) -> str:
    return repr(row.text if len(row.text) <= 60 else f"{row.text[:57]}...")


def _intents(row: Utterance) -> str:
    return " + ".join(map(repr, sorted(row.intents or ()))) or "out of scope"


def _slots(row: Utterance) -> str:
    named = [
        f"[{folded(row.text[slot.start : slot.end])}]({slot.name})"
        + (f" as {slot.role}" if slot.role else "")
        for slot in row.slots or ()
    ]
    return " ".join(named) or "no slots"


def text_key(row: Utterance) -> str:
    """Equal for rows that repeat each other, and empty for a blank one."""
    # The same text may mean something else after another question.
    return (text := folded(row.text)) and (text if row.expect is None else f"{text}\n{row.expect}")


def _repeated_texts(parts: Sequence[NamedCorpus]) -> Iterator[Finding]:
    # For each text: its first row and, where that lacks intents or slots, the first with them.
    first: dict[str, tuple[str, Utterance]] = {}
    firsts: dict[tuple[str, str], Utterance] = {}
    for split, row in _rows(parts):
        if not (text := text_key(row)):
            continue
        if text not in first:
            first[text] = split, row
            continue
        first_split, earliest = first[text]
        conflict = False
        for kind, key, describe in (
            (_CONFLICTING_INTENTS, "intents", _intents),
            ("Conflicting slots", "slots", _slots),
        ):
            if getattr(row, key) is not None:
                has_it = getattr(earliest, key) is not None
                other = earliest if has_it else firsts.setdefault((key, text), row)
                if describe(row) != describe(other):
                    conflict = True
                    yield Finding(
                        kind,
                        row.place,
                        f"{_shown(row)} has {describe(row)} here, and {describe(other)} at "
                        f"{other.place}.",
                    )
        if split != first_split:
            message = f"{_shown(row)} is in {split} here, and in {first_split} at {earliest.place}."
            yield Finding("Overlap between splits", row.place, message)
        elif not conflict:
            yield Finding("Duplicates", row.place, f"{_shown(row)} is also at {earliest.place}.")


def _doubtful_labels(parts: Sequence[NamedCorpus]) -> Iterator[Finding]:
    places: dict[tuple[str, str], Place | None] = {}
    in_training: Counter[tuple[str, str]] = Counter()
    for split, row in _rows(sorted(parts, key=lambda part: part.split != "train")):
        for label in labels_of(row):
            places.setdefault(label, row.place)
            in_training[label] += split == "train"
    outside: dict[str, Utterance] = {}
    for _, row in _rows(parts):
        if row.out_of_scope_label is not None:
            outside.setdefault(plain_name(row.out_of_scope_label), row)
    spellings: dict[tuple[str, str], str] = {}
    has_training = any(part.split == "train" for part in parts)
    for (kind, name), place in places.items():
        if (other := spellings.setdefault((kind, plain_name(name)), name)) != name:
            message = f"the {kind} {name!r} is spelled {other!r} at {places[kind, other]}."
            yield Finding(_SPELLINGS, place, message)
        like = outside.get(plain_name(name)) if kind == "intent" else None
        if like is not None and like.out_of_scope_label != name:
            message = f"{name!r} is an intent, and {like.out_of_scope_label!r} at {like.place}"
            yield Finding(_SPELLINGS, place, f"{message} means out of scope.")
        count = in_training[kind, name]
        if has_training and count == 0:
            message = f"the {kind} {name!r} is not in the training data, so it is never predicted."
            yield Finding("Labels missing from train", place, message)
        elif 0 < count < RARE:
            examples = "1 training example" if count == 1 else f"{count} training examples"
            yield Finding("Rare labels", place, f"the {kind} {name!r} has only {examples}.")
