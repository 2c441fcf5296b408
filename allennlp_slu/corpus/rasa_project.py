"""What surrounds the training data in a Rasa project."""

from pathlib import Path
from typing import NamedTuple

from allennlp_slu.corpus.documents.nodes import Fields, Items
from allennlp_slu.corpus.documents.yaml_document import read_yaml

_CONFIGS = ("config.yml", "config.yaml")
# These find entities by rules or by a pretrained model, and not from the examples.
_UNTRAINED_EXTRACTORS = (
    "DucklingEntityExtractor",
    "DucklingHTTPExtractor",
    "SpacyEntityExtractor",
    "RegexEntityExtractor",
)


class Pipeline(NamedTuple):
    file: Path
    language: str | None
    # Each with its dimensions in parentheses, if it lists any.
    untrained_extractors: list[str]


def data_folder(path: Path) -> Path:
    """A project's `data`, which leaves out its tests. Any other path is returned as it is."""
    marks = (*_CONFIGS, "domain.yml", "domain.yaml", "domain")
    is_project = (path / "data").is_dir() and any((path / name).exists() for name in marks)
    return path / "data" if is_project else path


def find_pipeline(path: Path, encoding: str | None) -> Pipeline | None:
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
            extractors.append(f"{name} ({dimensions})" if dimensions else str(name))
    language = config.get("language")
    return Pipeline(file, str(language) if isinstance(language, str) else None, extractors)
