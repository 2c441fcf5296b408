"""Rasa's NLU training data in YAML: one file, a data folder or a whole project."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from allennlp_slu.corpus.formats.parsing.bad_rows import one_row
from allennlp_slu.corpus.formats.parsing.labels import checked_label
from allennlp_slu.corpus.formats.parsing.markup import inline_chunks, joined
from allennlp_slu.corpus.formats.parsing.nodes import Fields, Items, Text, expect, with_plain_keys
from allennlp_slu.corpus.formats.parsing.notices import Notices
from allennlp_slu.corpus.formats.parsing.yaml_document import read_yaml, visible_files, yaml_files
from allennlp_slu.corpus.read_options import ReadOptions
from allennlp_slu.corpus.utterance import Item
from allennlp_slu.errors import DataError, Place, Refusal, printable, reported_at
from allennlp_slu.values.slot_type import Declared
from allennlp_slu.values.synonyms import Synonym

_KINDS = ("intent", "synonym", "regex", "lookup")
_NOT_NLU = {"version", "stories", "rules"}


def read(path: Path, options: ReadOptions) -> Iterator[Item]:
    notices, path = Notices(), data_folder(path)
    files = yaml_files(path)
    for other in sorted(set(visible_files(path)) - set(files)) if path.is_dir() else ():
        notices.once(str(other), "files that are not YAML, such as this one, are not read.")
    for file in files:
        for document in read_yaml(file, options.encoding):
            top = with_plain_keys(document, "a Rasa file", Place(str(file), 1))
            for key in sorted(top.keys() - _NOT_NLU - {"nlu"}):
                notices.unused(top[key].place, f"the section {key!r}")
            for item in expect(Items, top.get("nlu"), "`nlu`", top.place):
                yield from _block(
                    with_plain_keys(item, "an item of `nlu`", top.place), notices, options
                )


def _block(block: Fields, notices: Notices, options: ReadOptions) -> Iterator[Item]:
    kinds = [kind for kind in _KINDS if kind in block]
    if len(kinds) != 1:
        raise DataError(f"{block.place}: an item of `nlu` needs one of: {', '.join(_KINDS)}.")
    (kind,) = kinds
    if kind in ("regex", "lookup"):
        yield from _slot_type(kind, block, notices)
        return
    with reported_at(block.place):
        name = checked_label(block[kind], f"the {kind}'s name")
    for key in sorted(block.keys() - {kind, "examples"}):
        notices.unused(block.place, f"the key {key!r}")
    examples = list(_examples(block.get("examples"), block.place, notices))
    if not examples:
        notices.say(block.place, f"the {kind} {name!r} has no examples.")
    parts = [part.strip() for part in name.split("+")]
    intents = tuple(dict.fromkeys(parts)) if len(parts) > 1 and all(parts) else (name,)
    for place, text in examples:
        if kind == "synonym":
            yield Synonym(text, name, None, place)
            continue
        with one_row(place, options):
            utterance = joined(inline_chunks(text, place, notices), place)
            # Rasa's rules expect `out_of_scope` to be predicted like any other intent.
            yield replace(utterance, intents=intents, in_scope=True, retrieval="/" in name)


def _slot_type(kind: str, block: Fields, notices: Notices) -> Iterator[Declared]:
    """For the slot of the same name. Rasa takes them as hints, in any letter case."""
    try:
        name = checked_label(block[kind], "its name")
        texts = [text for _, text in _examples(block.get("examples"), block.place, notices)]
    except (DataError, Refusal) as error:
        notices.say(block.place, f"this {kind} is not used: {error}")
        return
    if kind == "lookup":
        yield Declared(name, {"type": "list", "values": texts, "open": True}, block.place)
    elif texts:
        regex = "|".join(f"(?i:{text})" for text in texts)
        yield Declared(name, {"type": "pattern", "regex": regex, "open": True}, block.place)


def _examples(examples: Any, near: Place, notices: Notices) -> Iterator[tuple[Place, str]]:
    if isinstance(examples, Text):
        yield from _listed_lines(examples, notices)
        return
    for example in expect(Items, examples, "`examples`", near):
        if isinstance(example, Fields):
            fields = with_plain_keys(example, "an example", near)
            for key in sorted(fields.keys() - {"text"}):
                notices.unused(fields.place, f"the key {key!r}")
            example, near = fields.get("text"), fields.place
        text = expect(str, example, "an example", near).strip()
        yield _line_of(example, 0), text


def _line_of(text: Text, index: int) -> Place:
    below = index + 1 if text.style in ("|", ">") else 0
    return Place(text.place.file, text.place.line + below)


def _listed_lines(block: Text, notices: Notices) -> Iterator[tuple[Place, str]]:
    if block.style == ">":
        raise DataError(f"{block.place}: `>` joins the examples into one. Write `examples: |`.")
    for index, line in enumerate(each.strip() for each in block.split("\n")):
        place = _line_of(block, index)
        if line.startswith("#"):
            notices.once(place, "lines that start with # are taken for comments.")
        elif line.startswith("-"):
            yield place, line[1:].strip()
        elif line:
            raise DataError(f"{place}: an example must start with `- `, on a line of its own.")


_CONFIGS = ("config.yml", "config.yaml")
# These find entities by rules or by a pretrained model, and not from the examples.
_UNTRAINED_EXTRACTORS = (
    "DucklingEntityExtractor",
    "DucklingHTTPExtractor",
    "SpacyEntityExtractor",
    "RegexEntityExtractor",
)


class RasaConfig(NamedTuple):
    file: Path
    language: str | None
    # Each with its dimensions in parentheses, if it lists any.
    untrained_extractors: list[str]


def data_folder(path: Path) -> Path:
    """A project's `data`, which leaves out its tests. Any other path is returned as it is."""
    marks = (*_CONFIGS, "domain.yml", "domain.yaml", "domain")
    is_project = (path / "data").is_dir() and any((path / name).exists() for name in marks)
    return path / "data" if is_project else path


def find_rasa_config(path: Path, encoding: str | None) -> RasaConfig | None:
    """The config of the project that `path` is, or whose `data` holds `path`."""
    path = path.resolve()
    roots = [path, *(each.parent for each in (path, *path.parents) if each.name == "data")]
    configs = (root / name for root in roots for name in _CONFIGS if (root / name).is_file())
    if (file := next(configs, None)) is None:
        return None
    config = next(
        (each for each in read_yaml(file, encoding) if isinstance(each, Fields)), Fields()
    )
    steps = config.get("pipeline")
    extractors = []
    for step in steps if isinstance(steps, Items) else ():
        name = step.get("name") if isinstance(step, Fields) else None
        if isinstance(name, str) and name.endswith(_UNTRAINED_EXTRACTORS):
            listed = step.get("dimensions")
            dimensions = ", ".join(map(str, listed)) if isinstance(listed, Items) else ""
            extractors.append(printable(f"{name} ({dimensions})" if dimensions else name))
    language = config.get("language")
    return RasaConfig(file, str(language) if isinstance(language, str) else None, extractors)
