"""`PATH#SPLIT`: one part of a file or folder that holds several."""

from pathlib import Path

from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.errors import DataError

HELD_OUT, NOT_HELD_OUT = "held-out", "not-held-out"
_SPELLINGS = {"training": "train", "training_data": "train", "testing": "test", "test_data": "test"}
_SPELLINGS |= dict.fromkeys(["val", "valid", "validation", "devel"], "dev")


class SeveralSplits(DataError):
    def __init__(self, name: str, splits: list[str]) -> None:
        example = "train" if "train" in splits else splits[0]
        super().__init__(
            f"{name} holds several splits: {', '.join(splits[:10])}. Name one, as in "
            f"{name}#{example}."
        )
        self.name, self.splits = name, splits

    def __reduce__(self) -> tuple[type, tuple[str, list[str]]]:
        return type(self), (self.name, self.splits)


def split_name(spelling: str) -> str:
    plain = spelling.strip().casefold()
    return _SPELLINGS.get(plain, plain)


def splits_of_folder(folder: Path) -> dict[str, Path]:
    """The entries named as splits, such as `train/` and `valid.txt`. A folder wins over a file."""
    listed = folder.iterdir() if folder.is_dir() else ()
    entries = sorted(listed, key=lambda entry: (entry.is_dir(), entry.suffix == ".txt", entry.name))
    named = {split_name(entry.stem): entry for entry in entries}
    return {split: named[split] for split in ("train", "dev", "test") if split in named}


def locate(name: str) -> tuple[Path, str | None]:
    """The file or folder to read, and the split to pick from its rows."""
    path = Path(name).expanduser()
    if path.exists():
        return path, None
    whole, _, split = name.rpartition("#")
    if not whole or not (path := Path(whole).expanduser()).exists():
        raise DataError(f"{name} does not exist.")
    if not path.is_dir():
        return path, split
    entries = [path / split, path / f"{split}.txt"] if split else []
    found = next((entry for entry in entries if entry.exists()), None)
    if (found := found or splits_of_folder(path).get(split_name(split))) is None:
        raise DataError(f"{whole} has no split named {split!r}.")
    return found, None


def rows_of_split(rows: list[Utterance], split: str | None, name: str) -> list[Utterance]:
    """Splits are never pooled: where the rows belong to several, one must be named."""
    spellings = {each: split_name(each) for each in {row.split for row in rows} if each}
    present = sorted(set(spellings.values()), key=lambda each: (each != "train", each))
    if split is None:
        if len(present) > 1:
            raise SeveralSplits(name, present)
        return rows
    if (wanted := split_name(split)) not in present:
        has = f" It has: {', '.join(present[:10])}." if present else ""
        raise DataError(f"{name.rpartition('#')[0]} has no split named {split!r}.{has}")
    return [row for row in rows if spellings.get(row.split or "") == wanted]
