"""A run's scores, for metrics.json and for the console."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from allennlp_slu.compat.console import say
from allennlp_slu.evaluation.counts import FrameCounts
from allennlp_slu.frame import at_threshold
from allennlp_slu.pipeline.calibration.calibration import Calibration
from allennlp_slu.pipeline.examples.learner import Fit
from allennlp_slu.pipeline.gold import Answer

# With this many rows an intent, an accuracy below this suggests that fine-tuning would help.
_ROWS_TO_FINE_TUNE, _POOR_ACCURACY = 20, 0.8
_HEADLINE = ("loss", "accuracy", "intent_accuracy", "slot_f1", "overall_accuracy")
_FEW_ROWS = 50


def describe(metrics: Mapping[str, Any], prefix: str, every: bool = False) -> str:
    """The main scores under `prefix` on one line or, with `every`, all of them as a table."""
    scores = {
        name.removeprefix(prefix): value
        for name, value in metrics.items()
        if name.startswith(prefix)
    }
    if every:
        width = max(map(len, scores), default=0)
        return "\n".join(f"  {name:{width}}  {value:.4f}" for name, value in scores.items())
    if "slot_f1" not in scores:
        scores.pop("overall_accuracy", None)  # It repeats the intent accuracy.
    return ", ".join(f"{name} {scores[name]:.4f}" for name in _HEADLINE if name in scores)


def describe_abstention(answers: Sequence[Answer], threshold: float) -> str:
    inside = [not frame.intents for gold, frame in answers if gold.intents]
    outside = [not frame.intents for gold, frame in answers if gold.intents == ()]
    if not (inside or outside):
        return ""
    return (
        f"At the threshold {threshold:.3g}, the model abstains on {sum(inside):,} of the "
        f"{len(inside):,} in scope"
    ) + (f" and {sum(outside):,} of the {len(outside):,} out of scope." if outside else ".")


def describe_blend(weight: float) -> str:
    if weight:
        return f"Blended the intents with an n-gram model's, at weight {weight:g}."
    return "An n-gram model did not help on the validation data, so none is blended in."


def describe_calibration(validation: Sequence[Answer], threshold: float, warns: bool) -> str:
    """With `warns`, adds a warning if these rows are too few to fit a threshold on."""
    sentences = [
        f"Calibrated on {len(validation)} validation utterances.",
        describe_abstention(validation, threshold),
        "That is little data, so try the threshold on real utterances."
        * (warns and len(validation) < _FEW_ROWS),
    ]
    return " ".join(filter(None, sentences))


def calibration_metrics(answers: Iterable[Answer], calibration: Calibration) -> dict[str, float]:
    scores = FrameCounts.of(answers).scores()
    return {
        **{f"calibrated_validation_{name}": value for name, value in scores.items()},
        "intent_temperature": calibration.intent_temperature,
        "slot_temperature": calibration.slot_temperature,
        "threshold": calibration.threshold,
    }


def describe_overlap(overlap: Mapping[str, int] | None) -> str:
    """For the counts of `overlap_of`. It is empty if the test rows are all new."""
    names = {"train": "training", "validation": "validation"}
    if not overlap or not (shared := [split for split in names if overlap[split]]):
        return ""
    parts = " and ".join(f"the {names[split]} data has {overlap[split]:,}" for split in shared)
    return f"Of the {overlap['test']:,} test rows, {parts}, so the test scores may be too high."


def report_test(scores: Mapping[str, Any], overlap: Mapping[str, int] | None) -> dict[str, Any]:
    if news := describe_overlap(overlap):
        say(news)
    say(f"Test scores:\n{describe(scores, '', every=True)}")
    return {f"test_{name}": value for name, value in scores.items()}


def report_examples(fit: Fit) -> dict[str, Any]:
    """Without validation data, the left-out rows stand in for it under the usual names."""
    pipeline, left_out, validated = fit
    metrics: dict[str, Any] = {"best_epoch": 0}
    answers: list[Answer] = []
    for title, prefixes, rows in (
        ("left out in turn", ["left_out_", "validation_", "best_validation_"], left_out),
        ("of validation data", ["validation_", "best_validation_"], validated),
    ):
        if rows:
            answers = rows
            # An out-of-scope row cannot be right before there is a threshold.
            inside = [each for each in answers if each.gold.intents != ()]
            (counts := FrameCounts.of(inside)).report_unseen(pipeline.labels)
            metrics |= {p + name: v for p in prefixes for name, v in counts.scores().items()}
            if scores := describe(counts.scores(), ""):
                say(f"On {len(inside):,} in-scope rows {title}, never abstaining: {scores}")
    if (calibration := pipeline.calibration).scope is not None:
        answers = [Answer(row, at_threshold(f, calibration.threshold)) for row, f in answers]
        if abstention := describe_abstention(answers, calibration.threshold):
            say(abstention)
        metrics |= calibration_metrics(answers, calibration)
    has_enough = len(left_out) >= _ROWS_TO_FINE_TUNE * len(pipeline.labels.intents)
    if has_enough and metrics.get("left_out_intent_accuracy", 1) < _POOR_ACCURACY:
        say("That is low for so many rows. Look at a report, and try --method fine-tune.")
    return metrics
