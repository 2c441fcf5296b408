"""A grid file: methods on data sets, each with several seeds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from allennlp_slu.errors import SluError
from allennlp_slu.recipes.hidden_fields import check_hidden_fields

_KEYS = ("seeds", "baseline", "data", "metrics", "repeats")
_SEED_KEYS = ("random_seed", "numpy_seed", "pytorch_seed")
# NumPy's bound.
_SEED_LIMIT = 2**32
_LONGEST_NAME = 80


class Cell(NamedTuple):
    data: str
    method: str
    seed: int
    config: dict[str, Any]

    def __str__(self) -> str:
        return f"{self.data} / {self.method} / seed {self.seed}"


@dataclass(frozen=True)
class Grid:
    seeds: list[int]
    # For each data set, each method's training config.
    data: dict[str, dict[str, dict[str, Any]]]
    baseline: str | None = None
    metrics: list[str] | None = None
    # The methods that are meant to equal another.
    repeats: Sequence[str] = ()

    def cells(self) -> Iterator[Cell]:
        """Seed by seed, so that a grid that is stopped early has whole comparisons."""
        for seed in self.seeds:
            for data in self.data:
                for method in self.methods(data):
                    config = {**self.data[data][method], **dict.fromkeys(_SEED_KEYS, seed)}
                    yield Cell(data, method, seed, config)

    def methods(self, data: str) -> list[str]:
        return sorted(self.data[data], key=lambda method: (method != self.baseline, method))


def read_grid(path: str) -> Grid:
    from allennlp.common import Params

    check_hidden_fields(path)
    try:
        content = Params.from_file(path).params
    except (RuntimeError, OSError, ValueError) as error:
        raise SluError(f"Cannot read {path}: {str(error).strip()}") from None
    if (problem := _problem(content)) is not None:
        raise SluError(f"{path}: {problem}")
    return Grid(**content)


def _is_list_of(kind: type, value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(type(each) is kind for each in value)


def _problem(grid: Any) -> str | None:
    if not isinstance(grid, dict) or "data" not in grid or "model" in grid:
        return "a grid is {seeds: [1, 2, 3], baseline: METHOD, data: {NAME: {METHOD: CONFIG}}}."
    if unknown := sorted(grid.keys() - _KEYS):
        return f"unknown key `{unknown[0]}`. A grid has {', '.join(_KEYS)}."
    seeds = grid.get("seeds")
    if not _is_list_of(int, seeds) or not all(0 <= seed < _SEED_LIMIT for seed in grid["seeds"]):
        return f"`seeds` must list whole numbers from 0 to {_SEED_LIMIT - 1}, such as [1, 2, 3]."
    if len(set(grid["seeds"])) < len(grid["seeds"]):
        return "`seeds` repeats a seed, which would make the spread look smaller than it is."
    if grid.get("metrics") is not None and not _is_list_of(str, grid["metrics"]):
        return '`metrics` must list names, such as ["intent_accuracy"].'
    if grid.get("repeats", []) != [] and not _is_list_of(str, grid["repeats"]):
        return "`repeats` must list the names of methods."
    if (problem := _names_problem("data", grid["data"])) is not None:
        return problem
    for data, methods in grid["data"].items():
        if (problem := _names_problem(f"data.{data}", methods)) is not None:
            return problem
        for method, config in methods.items():
            if not isinstance(config, dict) or not isinstance(config.get("trainer"), dict):
                return f"`data.{data}.{method}` is not a training config: it has no `trainer`."
            if config.get("distributed") is not None:
                return f"`data.{data}.{method}` has `distributed`, but a cell runs on one device."
        if grid.get("baseline") not in (None, *methods):
            names = ", ".join(methods)
            return f"the baseline {grid['baseline']!r} is not among the methods of {data}: {names}."
    return None


def _names_problem(key: str, named: Any) -> str | None:
    """Each name becomes a folder."""
    if not isinstance(named, dict) or not named:
        return f"`{key}` must be an object with at least one name."
    for name in named:
        if not (name.strip() and name.isprintable() and len(name.encode()) <= _LONGEST_NAME):
            return f"in `{key}`, the name {name!r} must be one line of 1 to {_LONGEST_NAME} bytes."
    if len({name.casefold() for name in named}) < len(named):
        return f"`{key}` has names that differ only in letter case, as some disks' folders cannot."
    return None
