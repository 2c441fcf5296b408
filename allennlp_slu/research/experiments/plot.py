"""A comparison as a picture: for each data set and metric, the scores beside their differences."""

import io
import warnings
from typing import Any

from allennlp_slu.research.experiments.table import scale_of

# For each split: its colour, and how far it lies from the middle of its method's row.
_STYLES = {"dev": ("#8a8f98", -0.15), "test": ("#1f5fbf", 0.15)}
_MOST_PIXELS = 16_000


def draw(results: dict[str, Any]) -> bytes:
    """A PNG file."""
    import matplotlib
    from matplotlib.figure import Figure

    panels = [
        (name, metric, data["methods"])
        for name, data in results["data"].items()
        for metric in data["metrics"] or ["no scores"]
    ]
    heights = [1.1 + 0.35 * len(methods) for _, _, methods in panels]
    compares = results["baseline"] is not None
    # Without this, text between dollar signs would be set as a formula.
    with matplotlib.rc_context({"text.parse_math": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((11 if compares else 7, sum(heights) + 0.3), layout="constrained")
        rows = figure.subplots(
            len(panels), 1 + compares, squeeze=False, sharey="row", height_ratios=heights
        )
        for axes, (name, metric, methods) in zip(rows, panels, strict=True):
            scale = scale_of(methods, metric)
            _draw_scores(axes[0], methods, metric, scale)
            unit = " (%)" if scale == 100 else ""
            axes[0].set_title(f"{name}: {metric}{unit}, mean ± s.d.", fontsize=10)
            if compares:
                _draw_differences(axes[1], methods, metric, scale)
                title = f"Difference from {results['baseline']}, 95% paired t-interval"
                axes[1].set_title(title, fontsize=10)
        marks = [rows[0][0].plot([], [], "o", color=each)[0] for each, _ in _STYLES.values()]
        figure.legend(marks, list(_STYLES), loc="outside lower center", ncols=2, frameon=False)
        picture = io.BytesIO()
        figure.savefig(picture, format="png", dpi=min(110, _MOST_PIXELS / sum(heights)))
    return picture.getvalue()


def _draw_scores(axes: Any, methods: dict[str, Any], metric: str, scale: int) -> None:
    labels = []
    for position, (method, row) in enumerate(methods.items()):
        failed = sum("error" in cell for cell in row["cells"])
        labels.append(f"{method} ({failed} failed)" if failed else method)
        for split, (colour, shift) in _STYLES.items():
            if (summary := row[split].get(metric)) is not None:
                mean, spread = scale * summary["mean"], scale * (summary["sd"] or 0)
                axes.errorbar(mean, position + shift, xerr=spread, fmt="o", color=colour)
    axes.set_yticks(range(len(methods)), labels)
    axes.set_ylim(len(methods) - 0.5, -0.5)
    axes.grid(axis="x", alpha=0.3)


def _draw_differences(axes: Any, methods: dict[str, Any], metric: str, scale: int) -> None:
    axes.axvline(0, color="black", linewidth=0.8)
    for position, row in enumerate(methods.values()):
        for split, (colour, shift) in _STYLES.items():
            if (difference := row[split].get(metric, {}).get("difference")) is not None:
                mean = difference["mean"]
                margin = scale * ((difference["interval"] or [mean, mean])[1] - mean)
                axes.errorbar(scale * mean, position + shift, xerr=margin, fmt="o", color=colour)
    axes.grid(axis="x", alpha=0.3)
