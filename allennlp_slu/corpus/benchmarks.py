"""The data that `slu://NAME/SPLIT` names, and where it comes from."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from allennlp_slu.corpus.downloads import Download, cached
from allennlp_slu.errors import DataError

SCHEME = "slu://"
SPLITS = ("train", "dev", "test")


_GITHUB = "https://raw.githubusercontent.com"
_PHONEME_BERT = (
    f"{_GITHUB}/Observeai-Research/Phoneme-BERT/c5343806b6b6738e19c17fcb1b500833934180ba"
    "/phomeme-bert-data/downstream-datasets"  # Upstream's spelling.
)
_TREC = f"{_GITHUB}/brmson/question-classification/567a0e62a2ec8683f5b3d4b174284330e2f207fb/data"

# By their place under SLU_DATA_DIR. A zip file unpacks to the folder of its name.
DOWNLOADS = {
    "phoneme_bert/trec6": Download(
        f"{_PHONEME_BERT}/trec6.zip",
        "2d62240523b43a25189a370a9462058fc0dace5c6b7f44873b06f7517bb6a0d7",
    ),
    "phoneme_bert/trec50": Download(
        f"{_PHONEME_BERT}/trec50.zip",
        "a6410d2d86ef17db9d4a4bd9c04043d3e885f69ab39c26966548e1dde5890b6a",
    ),
    "phoneme_bert/atis": Download(
        f"{_PHONEME_BERT}/atis.zip",
        "fe32c37f85a0c07af488b0295dfefde075785d1a74a22800a80029216f6a12df",
    ),
    "trec/train_5500.label": Download(
        f"{_TREC}/train_5500.label",
        "9e4c8bdcaffb96ed61041bd64b564183d52793a8e91d84fc3a8646885f466ec3",
    ),
    "trec/TREC_10.label": Download(
        f"{_TREC}/TREC_10.label",
        "033f22c028c2bbba9ca682f68ffe204dc1aa6e1cf35dd6207f2d4ca67f0d0e8e",
    ),
}


class Split(NamedTuple):
    path: Path
    format: str
    has_row: Callable[[int], bool] = lambda index: True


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


def _sample(folder: str, split: str) -> Split:
    return Split(Path(__file__).parent / "samples" / folder / f"{split}.jsonl", "jsonl")


_CATALOGUE = {
    "home-assistant": (_sample, "home_assistant"),
    "trec6-asr": (_asr, "trec6"),
    "trec50-asr": (_asr, "trec50"),
    "atis-asr": (_asr, "atis"),
    "trec6": (_trec, "trec_coarse"),
    "trec50": (_trec, "trec"),
}


def find(address: str) -> Split:
    """Where the split is on this machine, downloading it first if need be."""
    name, _, split = address.removeprefix(SCHEME).partition("/")
    if name not in _CATALOGUE or split not in SPLITS:
        raise DataError(
            f"Unknown data {address}. Write {SCHEME}NAME/SPLIT, where NAME is one of "
            f"{', '.join(_CATALOGUE)} and SPLIT is one of {', '.join(SPLITS)}."
        )
    locate, variant = _CATALOGUE[name]
    return locate(variant, split)
