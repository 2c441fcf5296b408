"""The nodes of a document, and checks on their shape."""

from typing import Any, TypeVar

from allennlp_slu.errors import DataError, Place

# No data format that we read goes deeper than ten.
MAX_DEPTH = 50


class Fields(dict[str, Any]):
    place: Place


class Items(list[Any]):
    place: Place


class Text(str):
    """A YAML scalar, as typed. `style` is `|` or `>` for a block, which starts a line lower."""

    place: Place
    style: str | None = None


Node = TypeVar("Node", Fields, Items, Text)
Kind = TypeVar("Kind", Fields, Items, str)


def placed(node: Node, place: Place) -> Node:
    node.place = place
    return node


def expect(kind: type[Kind], value: Any, what: str, near: Place) -> Kind:
    """`value`, if it is of this kind. An empty YAML value serves as an empty list or mapping."""
    place = getattr(value, "place", near)
    if isinstance(value, kind):
        return value
    if kind is not str and (value is None or value == ""):
        empty: Any = kind()
        return placed(empty, place)
    noun = {Fields: "a mapping of keys to values", Items: "a list", str: "text"}[kind]
    # Unquoted, such text is a list or a mapping to YAML.
    unquoted = kind is str and isinstance(value, Fields | Items)
    hint = " Put text that has [, { or : in quotes." if unquoted else ""
    raise DataError(f"{place}: {what} must be {noun}.{hint}")


def too_deep(place: Place) -> DataError:
    return DataError(f"{place}: this is nested too deeply. The limit is {MAX_DEPTH} levels.")


def fields_of(pairs: list[tuple[str, Any]], place: Place) -> Fields:
    fields = placed(Fields(), place)
    for key, value in pairs:
        if key in fields:
            raise DataError(f"{getattr(key, 'place', place)}: the key {key!r} is given twice.")
        fields[key] = value
    return fields


def with_plain_keys(value: Any, what: str, near: Place) -> Fields:
    """A mapping whose keys are a format's own, and so count the same in any letter case."""
    fields = expect(Fields, value, what, near)
    return fields_of([(key.strip().lower(), item) for key, item in fields.items()], fields.place)
