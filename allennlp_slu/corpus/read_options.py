"""What a user may say about how to read data."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    """Each is `None` unless given. A format that has no use for one passes over it."""

    format: str | None = None
    encoding: str | None = None
    text_column: str | None = None
    intent_column: str | None = None
    sheet: str | None = None
    out_of_scope_label: str | None = None


def option(name: str) -> str:
    """How a message names an option, which has one spelling in commands and one in configs."""
    return f"--{name.replace('_', '-')} (in a config, the reader's `{name}`)"
