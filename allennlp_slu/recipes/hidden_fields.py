"""Detects hidden fields that have no effect, which jsonnet accepts without a word."""

import difflib
import logging
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from more_itertools import sliding_window

from allennlp_slu.compat.runs import JSONNET_FOLDERS
from allennlp_slu.errors import Place, SluError

logger = logging.getLogger(__name__)

# The installed one, or a checkout's.
_RECIPE = "allennlp_slu/recipe.libsonnet"
# A comment on a field's line, by which a file says that the field is there for later.
_SPARE = "// Unused unless"
# Comments, strings, names and marks.
_TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|\#[^\n]*|/\*.*?\*/)
    | (?P<string>\|\|\|.*?\|\|\||@"[^"]*"|@'[^']*'|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')
    | \w+ | \+?:+ | \S""",
    re.VERBOSE | re.DOTALL,
)
_NEAR = 0.7
_SURROGATE = re.compile(r"[\ud800-\udfff]")


class _Field(NamedTuple):
    name: str
    file: Path
    line: int
    # Where its value starts in the file's text.
    offset: int
    is_object: bool


def _tokens(text: str) -> Iterator[tuple[str, int, int]]:
    """Each with its line and its offset."""
    line, position = 1, 0
    for match in _TOKEN.finditer(text):
        line, position = line + text.count("\n", position, match.start()), match.start()
        if not match["comment"]:
            yield match[0], line, position


def check_hidden_fields(config: str) -> None:
    """For a config or grid that imports the recipe.

    A likely typo in any file is an error. A field of `config` itself that it does not need gets a
    warning. Those of imported files do not, since such a file serves other configs too.
    """
    waiting, texts = [Path(config)], dict[Path, str]()
    defined: list[_Field] = []
    read: set[str] = set()
    while waiting:
        if not (file := waiting.pop()).is_file() or file.resolve() in texts:
            continue
        text = texts[file.resolve()] = file.read_text("utf-8", errors="replace")
        tokens = [("", 0, 0), *_tokens(text), ("", 0, 0), ("", 0, 0)]
        for (before, *_), (token, line, _), (after, *_), value in sliding_window(tokens, 4):
            name = token.strip("@\"'")
            if before in ("{", ",") and after.removeprefix("+") == "::":
                defined.append(_Field(name, file, line, value[2], value[0] == "{"))
            elif before == "import":
                places = (Path(each, name) for each in (str(file.parent), *JSONNET_FOLDERS))
                waiting += [each for each in places if each.is_file()][:1]
            elif before == "." or (name != token and before in ("[", ",") and after in ("]", ")")):
                read.add(name)  # As in $.name, self["name"] and std.get(self, "name").
    if not any(file.match(_RECIPE) for file in texts):
        return
    read |= {each.name for each in defined if each.file.resolve().match(_RECIPE)}
    for name, file, line, *_ in (each for each in defined if each.name not in read):
        known = sorted(read & {other.name for other in defined if other.file != file})
        if near := difflib.get_close_matches(name.lower(), known, 1, _NEAR):
            place = Place(str(file), line)
            raise SluError(f"{place}: nothing reads the field `{name}::`. Is `{near[0]}::` meant?")
    imported = {each.name for each in defined if each.file != Path(config)}
    text = texts[Path(config).resolve()]
    lines = text.split("\n")
    for field in _unevaluated(config, text, [e for e in defined if e.file == Path(config)]):
        is_part = field.is_object and field.name not in imported  # It is there for a grid to use.
        if not is_part and _SPARE not in lines[field.line - 1]:
            logger.warning(
                "%s: nothing reads the field `%s::`%s, so it has no effect.",
                Place(config, field.line),
                field.name,
                " with these settings" * (field.name in read),
            )


def _unevaluated(config: str, text: str, fields: Sequence[_Field]) -> list[_Field]:
    """Jsonnet evaluates only the values that it needs, so each is made to report its turn."""
    import _jsonnet

    if not fields:
        return []
    needed: set[float] = set()

    def note(offset: float) -> bool:
        needed.add(offset)
        return True

    for at in sorted((field.offset for field in fields), reverse=True):
        text = f'{text[:at]} if std.native("note")({at}) then {text[at:]}'
    try:
        _jsonnet.evaluate_snippet(
            config,
            text,
            jpathdir=JSONNET_FOLDERS,
            ext_vars={k: v for k, v in os.environ.items() if not _SURROGATE.search(k + v)},
            native_callbacks={"note": (("offset",), note)},
        )
    except RuntimeError:
        return []  # The caller evaluates it next, and reports that.
    return [field for field in fields if field.offset not in needed]
