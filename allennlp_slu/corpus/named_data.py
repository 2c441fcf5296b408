"""The data that `slu://NAME/SPLIT` names, and where it comes from."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from allennlp_slu.corpus.downloads import DOWNLOADS, cached
from allennlp_slu.errors import DataError

SCHEME = "slu://"
SPLITS = ("train", "dev", "test")


class Split(NamedTuple):
    path: Path
    format: str
    has_row: Callable[[int], bool] = lambda index: True
    # The rows to pick, where the file holds several splits.
    split: str | None = None


def _local(name: str) -> Path:
    data_dir = os.environ.get("SLU_DATA_DIR")
    if not data_dir:
        return cached(name, DOWNLOADS[name])
    path = Path(data_dir, name).expanduser()
    if not path.exists():
        raise DataError(
            f"SLU_DATA_DIR is set, but {path} does not exist. Put the data there, "
            "or unset SLU_DATA_DIR to download it."
        )
    return path


def _asr(folder: str, split: str) -> Split:
    root = _local(f"phoneme_bert/{folder}")
    return Split(root / ("valid" if split == "dev" else split), "phoneme_bert")


def _trec(format: str, split: str) -> Split:
    if split == "test":
        return Split(_local("trec/TREC_10.label"), format)
    # TREC has no dev set, so every tenth training question is ours.
    path = _local("trec/train_5500.label")
    return Split(path, format, lambda index: (index % 10 == 9) == (split == "dev"))


def _seq(folder: str, split: str) -> Split:
    files = [_local(f"{folder}/{split}/{name}") for name in ("seq.in", "seq.out", "label")]
    return Split(files[0].parent, "seq")


def _mix(folder: str, split: str) -> Split:
    return Split(_local(f"{folder}/{split}.txt"), "mixatis")


def _clinc(file: str, split: str) -> Split:
    return Split(_local(file), "clinc", split=split)


def _sample(folder: str, split: str) -> Split:
    return Split(Path(__file__).parent / "samples" / folder / f"{split}.jsonl", "jsonl")


_CATALOGUE = {
    "home-assistant": (_sample, "home_assistant"),
    "trec6-asr": (_asr, "trec6"),
    "trec50-asr": (_asr, "trec50"),
    "atis-asr": (_asr, "atis"),
    "trec6": (_trec, "trec_coarse"),
    "trec50": (_trec, "trec"),
    "atis": (_seq, "atis"),
    "snips": (_seq, "snips"),
    "mixatis": (_mix, "mixatis_clean"),
    "mixsnips": (_mix, "mixsnips_clean"),
    "clinc150": (_clinc, "clinc150/data_full.json"),
}


def name_and_split(address: str) -> tuple[str, str]:
    name, _, split = address.removeprefix(SCHEME).partition("/")
    if name not in _CATALOGUE or split not in SPLITS:
        raise DataError(
            f"Unknown data {address}. Write {SCHEME}NAME/SPLIT, where NAME is one of "
            f"{', '.join(_CATALOGUE)} and SPLIT is one of {', '.join(SPLITS)}."
        )
    return name, split


def find(address: str) -> Split:
    """Where the split is on this machine, downloading it first if need be."""
    name, split = name_and_split(address)
    locate, variant = _CATALOGUE[name]
    return locate(variant, split)
