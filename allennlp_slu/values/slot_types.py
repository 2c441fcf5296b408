"""A model's slot types, as it stores them."""

import importlib
import inspect
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import Any, NamedTuple

from allennlp_slu.errors import ArchiveError, DataError, Refusal
from allennlp_slu.lang.language import language_of
from allennlp_slu.values.anchors import anchor
from allennlp_slu.values.bounds import BOUNDED_KINDS, Bounds
from allennlp_slu.values.slot_type import KINDS, Declared, SlotType, one_among

# Their modules are imported when first needed, so a model without types needs no more packages.
_FOR_ANY_LANGUAGE = {"list": "lists", "pattern": "patterns"}
BUILT_IN = (*language_of("en").types, *_FOR_ANY_LANGUAGE)


class Typed(NamedTuple):
    type: SlotType
    # Whether an utterance means one value, so that a second corrects the first.
    once: bool = False
    bounds: Bounds | None = None

    def resolve(self, text: str, now: datetime) -> dict[str, Any] | None:
        value = self.type.resolve(text, now)
        if value is None or (self.bounds is not None and not self.bounds.hold(value)):
            return None
        return {"kind": self.type.kind, **value}


def built(spec: Mapping[str, Any], language: str) -> Typed:
    """Raises a `Refusal` that says what is wrong with it."""
    options = dict(spec)
    name, names = options.pop("type", None), dict.fromkeys([*BUILT_IN, *KINDS])
    if not isinstance(name, str) or name not in names:
        raise Refusal(
            f"{name!r} is not a slot type. Choose from {', '.join(names)} or, for "
            "one of your own, give its package with --include-package."
        )
    if name in _FOR_ANY_LANGUAGE:
        importlib.import_module(f"{__package__}.{_FOR_ANY_LANGUAGE[name]}")
    kind = KINDS.get(name) or language_of(language).slot_type(name)
    if kind is None or (kind.languages and language_of(language).code not in kind.languages):
        raise Refusal(f"the type {name} does not read the language {language!r}.")
    # A type of the user's may have options of these names itself.
    ends = {"min", "max"} - inspect.signature(kind).parameters.keys()
    limits = {end: options.pop(end) for end in sorted(ends & options.keys())}
    try:
        once = one_among("once", options.pop("once", False), [True, False])
        inspect.signature(kind).bind(**options)
    except (TypeError, ValueError) as error:
        known = ", ".join(
            [
                "once",
                "required",
                *["min", "max"] * (name in BOUNDED_KINDS),
                *inspect.signature(kind).parameters,
            ]
        )
        raise Refusal(f"the type {name}: {error}. Its options are: {known}.") from None
    try:
        made = kind(**options)
        made.set_language(language)
        return Typed(made, once, Bounds.of(limits, made) if limits else None)
    except ValueError as error:
        raise Refusal(f"the type {name}: {error}.") from None


def quantity_in(text: str, kind: str, language: str) -> dict[str, Any] | None:
    """Reads the text of a slot with no type as a `number` or as `money`, if the language can."""
    words = language_of(language)
    if kind not in words.types or not words.has_numeral(text):
        return None
    return _with_no_options(kind, language).resolve(text, anchor(timezone=UTC))


@cache
def _with_no_options(kind: str, language: str) -> Typed:
    return built({"type": kind}, language)


@dataclass(frozen=True)
class SlotTypes:
    # By slot: `type`, and the type's options. A list's values are here, and not in a file.
    specs: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    language: str = "en"
    # By slot: `True`, or the intents that need it. Such a slot need not have a type.
    required: Mapping[str, Any] = field(default_factory=dict)
    # By slot, where its type was given. They are not stored.
    places: Mapping[str, Any] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, declared: Iterable[Declared], language: str) -> "SlotTypes":
        """A later one for a slot wins. A wrong one is an error at its place."""
        specs, required, places, by_slot = {}, {}, {}, {}
        for slot, given, place in {each.slot: each for each in declared}.values():
            if "required" in (spec := dict(given)):
                required[slot] = spec.pop("required") or []
            try:
                if spec:
                    specs[slot], places[slot], by_slot[slot] = spec, place, built(spec, language)
            except Refusal as refusal:
                raise DataError(f"{place}: for the slot {slot!r}, {refusal}") from None
        types = cls(specs, language, required, places)
        vars(types)["by_slot"] = by_slot
        return types

    def __or__(self, given: "SlotTypes") -> "SlotTypes":
        """A slot that is given a type loses all that was said of it before."""
        kept = {slot: each for slot, each in self.required.items() if slot not in given.specs}
        specs, places = {**self.specs, **given.specs}, {**self.places, **given.places}
        joined = SlotTypes(specs, self.language, {**kept, **given.required}, places)
        vars(joined)["by_slot"] = self.by_slot | given.by_slot
        return joined

    @cached_property
    def by_slot(self) -> dict[str, Typed]:
        try:
            return {slot: built(spec, self.language) for slot, spec in self.specs.items()}
        except Refusal as refusal:
            raise ArchiveError(f"The model's slot types cannot be used: {refusal}") from None

    def to_bytes(self) -> bytes:
        stored = {name: getattr(self, name) for name in ("language", "specs", "required")}
        return json.dumps(stored).encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> "SlotTypes":
        return cls(**json.loads(content))
