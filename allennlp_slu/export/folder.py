"""An exported folder: the pipeline's files, as in an archive's `slu/`, and the network's."""

import io
import json
import tempfile
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

import numpy

from allennlp_slu.corpus.read_options import ReadOptions
from allennlp_slu.corpus.tokenizing import Limits
from allennlp_slu.errors import ArchiveError, SluError
from allennlp_slu.export.onnx_network import OnnxNetwork
from allennlp_slu.export.packages import REQUIREMENTS, check_installed, requirements
from allennlp_slu.pipeline.answering import Answerer
from allennlp_slu.pipeline.model_paths import GRAPH, MANIFEST
from allennlp_slu.pipeline.network import Labels
from allennlp_slu.pipeline.pipeline import Pipeline
from allennlp_slu.pipeline.tag_chain import Transitions
from allennlp_slu.syntax.masks import MaskRule
from allennlp_slu.syntax.pieces import PieceTokenizer

EXPORT_VERSION = 2
_TOKENIZER = "tokenizer.json"
_TRANSITIONS = "transitions.npz"


def _exported_names(folder: Path) -> set[str]:
    """The files that `export` wrote there, if it did."""
    try:
        return {*json.loads((folder / MANIFEST).read_bytes())["files"], MANIFEST, REQUIREMENTS}
    except (OSError, ValueError, KeyError, TypeError):
        return set()


def check_replaceable(folder: Path, force: bool) -> None:
    if not folder.exists():
        return
    present = {each.name for each in folder.iterdir()} if folder.is_dir() else None
    if present is None or (present and not _exported_names(folder)):
        raise SluError(f"{folder} exists and is not an exported model. Give -o another name.")
    if present and not force:
        raise SluError(f"{folder} already exists. Give -o another name, or add --force.")


def write_export(
    folder: Path,
    pipeline: Pipeline,
    graph: bytes,
    tokenizer: PieceTokenizer,
    transitions: Transitions | None,
    precision: str,
) -> int:
    """Returns its size. An earlier export stays until this one is on disk. Other files stay."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as name:
        pipeline.to_disk(scratch := Path(name))
        (scratch / GRAPH).write_bytes(graph)
        (scratch / _TOKENIZER).write_bytes(tokenizer.document)
        if transitions is not None:
            numpy.savez(scratch / _TRANSITIONS, **transitions._asdict())
        files = sorted(each.name for each in scratch.iterdir())
        manifest = {
            "version": EXPORT_VERSION,
            "precision": precision,
            "files": files,
            "limits": asdict(pipeline.limits),
            "mask": None if pipeline.mask_rule is None else asdict(pipeline.mask_rule),
            "read_options": asdict(pipeline.read_options),
            **asdict(pipeline.labels),
        }
        (scratch / MANIFEST).write_bytes(json.dumps(manifest, indent=2).encode())
        (scratch / REQUIREMENTS).write_bytes(requirements(pipeline.parser is not None).encode())
        earlier = _exported_names(folder)
        for file in [each for each in folder.iterdir() if each.name in earlier]:
            file.unlink()
        moved = [
            (scratch / each).replace(folder / each) for each in (*files, REQUIREMENTS, MANIFEST)
        ]
    return sum(each.stat().st_size for each in moved)


def open_export(folder: Path, limits: Mapping[str, int]) -> Answerer:
    """`limits` replace the stored ones."""
    try:
        return _read(folder, limits)
    except SluError:
        raise
    except Exception as error:  # ONNX Runtime's errors have no base class of their own.
        raise ArchiveError(f"The exported model in {folder} is damaged: {error!r}") from error


def _read(folder: Path, limits: Mapping[str, int]) -> Answerer:
    manifest = json.loads((folder / MANIFEST).read_bytes())
    if manifest["version"] > EXPORT_VERSION:
        raise ArchiveError(
            f"{folder} is exported in format version {manifest['version']}, which is newer "
            f"than this release can read (up to {EXPORT_VERSION}). Upgrade allennlp-slu."
        )
    for name in manifest["files"]:
        (folder / name).stat()  # A pipeline takes a missing part for one that it never had.
    pipeline = Pipeline.from_disk(
        folder,
        limits=Limits(**{**manifest["limits"], **limits}),
        mask_rule=None if manifest["mask"] is None else MaskRule(**manifest["mask"]),
        read_options=ReadOptions(**manifest["read_options"]),
        labels=Labels(manifest["intents"], manifest["tags"], manifest["multi"]),
    )
    needed = ["onnxruntime", *(["spacy"] if pipeline.parser else [])]
    check_installed(needed, "This exported model", f"-r {folder / REQUIREMENTS}")
    transitions = None
    if _TRANSITIONS in manifest["files"]:
        transitions = Transitions(**numpy.load(io.BytesIO((folder / _TRANSITIONS).read_bytes())))
    tokenizer = PieceTokenizer((folder / _TOKENIZER).read_bytes())
    return Answerer(pipeline, OnnxNetwork(str(folder / GRAPH), tokenizer, pipeline, transitions))
