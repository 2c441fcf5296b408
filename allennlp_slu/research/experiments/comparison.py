"""From the cells' scores to means, spreads and paired differences."""

import math
import statistics
from collections.abc import Mapping, Sequence
from typing import Any

from allennlp_slu.research.experiments.fairness import Notes
from allennlp_slu.research.experiments.folder import EXPERIMENT_VERSION
from allennlp_slu.research.experiments.grid import Grid

SPLITS = ("dev", "test")
# Scores that are closer than this are equal.
ROUNDING = 1e-9

# For each data set, method and seed: a cell's scores, or {"error": why it failed}.
Outcomes = Mapping[tuple[str, str, int], dict[str, Any]]


def paired_difference(
    scores: Mapping[int, float], baseline: Mapping[int, float]
) -> dict[str, Any] | None:
    """The mean difference over the seeds that both have, and its 95% t-interval.

    Differences that are all equal give no estimate of their variance, and so no interval.
    """
    from scipy.stats import t

    differences = [scores[seed] - baseline[seed] for seed in scores if seed in baseline]
    if not differences:
        return None
    mean, count, interval = statistics.fmean(differences), len(differences), None
    if max(differences) - min(differences) > ROUNDING:
        margin = float(t.ppf(0.975, count - 1)) * statistics.stdev(differences) / math.sqrt(count)
        interval = [mean - margin, mean + margin]
    return {"mean": mean, "interval": interval, "pairs": count}


def _by_seed(cells: Sequence[dict[str, Any]], split: str, metric: str) -> dict[int, float]:
    scores = {cell["seed"]: cell.get(split, {}).get(metric, math.nan) for cell in cells}
    return {seed: score for seed, score in scores.items() if math.isfinite(score)}


def _summary(scores: dict[int, float], baseline: dict[int, float]) -> dict[str, Any]:
    values = list(scores.values())
    return {
        "mean": statistics.fmean(values),
        "sd": statistics.stdev(values) if len(values) > 1 else None,
        "seeds": len(values),
        "difference": paired_difference(scores, baseline),
    }


def _headline(rows: Mapping[str, Sequence[dict[str, Any]]]) -> list[str]:
    cells = [cell for each in rows.values() for cell in each]
    names = {name for cell in cells for split in SPLITS for name in cell.get(split, {})}
    ours = [name for name in ("slot_f1", "intent_accuracy") if name in names]
    if len(ours) == 2:
        return [*ours, "overall_accuracy"]
    return ours or sorted(names - {"loss"} or names)


def compare(grid: Grid, outcomes: Outcomes, notes: Notes) -> dict[str, Any]:
    """The content of results.json. Cells that have yet to run are left out."""
    data = {}
    for name in grid.data:
        rows = {
            method: [
                {"seed": seed, **outcomes[name, method, seed]}
                for seed in grid.seeds
                if (name, method, seed) in outcomes
            ]
            for method in grid.methods(name)
        }
        metrics = grid.metrics or _headline(rows)
        methods = {}
        for method, cells in rows.items():
            baseline = [] if grid.baseline in (None, method) else rows[str(grid.baseline)]
            note = notes.get((name, method), {})
            pairs = {s: [] if s in note.get("other_rows", ()) else baseline for s in SPLITS}
            summaries = {
                split: {
                    metric: _summary(scores, _by_seed(pairs[split], split, metric))
                    for metric in metrics
                    if (scores := _by_seed(cells, split, metric))
                }
                for split in SPLITS
            }
            methods[method] = {**summaries, **note, "cells": cells}
        data[name] = {"metrics": metrics, "methods": methods}
    settings = {"version": EXPERIMENT_VERSION, "seeds": grid.seeds, "baseline": grid.baseline}
    return {**settings, "data": data}
