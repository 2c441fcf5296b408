"""A comparison as Markdown."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from allennlp_slu.research.experiments.comparison import ROUNDING, SPLITS
from allennlp_slu.training.scores import describe_overlap


def literal(text: str) -> str:
    """Users' text, which Markdown must not read as markup."""
    return re.sub(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([f"| {' | '.join(header)} |", "|---" * len(header) + "|", *lines])


def scale_of(methods: dict[str, Any], metric: str) -> int:
    """Fractions are shown in percent."""
    means = (
        row[split].get(metric, {}).get("mean", 0) for row in methods.values() for split in SPLITS
    )
    return 100 if "loss" not in metric and all(0 <= mean <= 1 for mean in means) else 1


def _number(value: float, scale: int, sign: str = "") -> str:
    return f"{value * scale:{sign}z.{1 if scale == 100 else 3}f}"


def mean_text(summary: dict[str, Any] | None, scale: int) -> str:
    if summary is None:
        return ""
    spread = "" if summary["sd"] is None else f" ± {_number(summary['sd'], scale)}"
    return _number(summary["mean"], scale) + spread


def difference_text(summary: dict[str, Any] | None, scale: int) -> str:
    if summary is None or (difference := summary["difference"]) is None:
        return ""
    mean = _number(difference["mean"], scale, "+")
    low, high = difference["interval"] or (0, 0)
    if high - low <= 10 * ROUNDING:  # Earlier releases stored an interval for equal differences.
        return mean
    text = f"{mean} ({_number(low, scale, '+')} to {_number(high, scale, '+')})"
    return f"**{text}**" if low > 0 or high < 0 else text


def seeds_text(cells: Sequence[dict[str, Any]], planned: int) -> str:
    failed = sum("error" in cell for cell in cells)
    done = len(cells) - failed
    text = str(done) if done == planned else f"{done} of {planned}"
    return f"{text}, {failed} failed" if failed else text


def _rows(methods: dict[str, Any], metric: str, planned: int) -> Iterator[list[str]]:
    scale = scale_of(methods, metric)
    for method, row in methods.items():
        texts = [literal(method), seeds_text(row["cells"], planned)]
        for split in SPLITS:
            summary = row[split].get(metric)
            texts += [mean_text(summary, scale), difference_text(summary, scale)]
        yield texts


def cautions(results: dict[str, Any]) -> Iterator[str]:
    """Methods with the same fault share a line."""
    for name, data in results["data"].items():
        methods = defaultdict(list)
        for method, row in data["methods"].items():
            methods[describe_overlap(row.get("overlap"))].append(method)
            for split in row.get("other_rows", ()):
                methods[
                    f"The {split} rows are not those of {next(iter(data['methods']))}, so the "
                    f"{split} scores cannot be compared, and no difference is shown."
                ].append(method)
        yield from (f"{name} / {', '.join(methods[news])}: {news}" for news in methods if news)


def markdown(results: dict[str, Any]) -> str:
    seeds, baseline = results["seeds"], results["baseline"]
    legend = f"Mean ± standard deviation over the seeds {', '.join(map(str, seeds))}."
    legend += " Fractions are in percent."
    if baseline is not None:
        legend += f" A difference is from {literal(baseline)}, with its 95% paired t-interval."
        legend += " It is bold if that leaves out 0."
        legend += " With one seed, or the same difference for each, there is no interval."
    header = ["Method", "Seeds", "Dev", "Dev difference", "Test", "Test difference"]
    parts, failures = [legend], []
    if warnings := [f"- {literal(each)}" for each in cautions(results)]:
        parts += ["## Cautions", "\n".join(warnings)]
    for name, data in results["data"].items():
        for metric in data["metrics"]:
            parts.append(f"## {literal(name)}: {literal(metric)}")
            parts.append(table(header, _rows(data["methods"], metric, len(seeds))))
        failures += [
            f"- {literal(name)} / {literal(method)} / seed {cell['seed']}: {literal(cell['error'])}"
            for method, row in data["methods"].items()
            for cell in row["cells"]
            if "error" in cell
        ]
    if failures:
        parts += ["## Failed cells", "\n".join(failures)]
    return "\n\n".join(parts) + "\n"
