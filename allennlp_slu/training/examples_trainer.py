"""The trainer that takes no gradient steps."""

import inspect
import logging
from dataclasses import replace
from pathlib import Path
from typing import Any, Optional

import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.data import DataLoader
from allennlp.models import Model
from allennlp.training import GradientDescentTrainer, Trainer

from allennlp_slu.compat.console import say
from allennlp_slu.compat.writing import whole_weights
from allennlp_slu.corpus.splits import set_aside
from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.data import SluReader
from allennlp_slu.errors import DataError
from allennlp_slu.models import SluExamples
from allennlp_slu.pipeline.calibration.calibration import Calibration
from allennlp_slu.pipeline.calibration.fitting import (
    Scored,
    admitted,
    fit_temperatures,
    with_example_scope,
)
from allennlp_slu.pipeline.evaluation import Answer, FrameCounts
from allennlp_slu.pipeline.examples.fitting import name_rows
from allennlp_slu.pipeline.examples.left_out import LeftOut
from allennlp_slu.pipeline.examples.limits import check_size
from allennlp_slu.pipeline.frame import at_threshold
from allennlp_slu.pipeline.frozen_network import FrozenNetwork
from allennlp_slu.predictors.opening import usable_gpus
from allennlp_slu.predictors.torch_network import TorchNetwork, answerer_of
from allennlp_slu.training.contrastive import tune
from allennlp_slu.training.embedding import embedded
from allennlp_slu.training.example_learning import for_calibration, learn_examples, learnable
from allennlp_slu.training.progress import describe, describe_abstention
from allennlp_slu.training.storing import calibration_metrics, store_pipeline

logger = logging.getLogger(__name__)

# With so many rows an intent, such an accuracy suggests that the intents differ by more than topic.
_ROWS_TO_FINE_TUNE, _POOR_ACCURACY = 20, 0.8
# More rows would not move a temperature.
_MOST_TEMPERED = 2000


@Trainer.register("slu_examples")
class ExamplesTrainer(Trainer):
    """Trains `slu_examples` by one solve, and validates it by leaving each row out.

    # Parameters

    contrastive_steps : First tunes the encoder for so many steps, at `learning_rate`. About a
        tenth of the rows take no part in that, and they alone have left-out scores.
    """

    def __init__(
        self,
        model: Model,
        serialization_dir: str,
        data_loader: DataLoader,
        validation_data_loader: Optional[DataLoader] = None,
        cuda_device: Optional[int] = None,
        contrastive_steps: int = 0,
        learning_rate: float = 1e-4,
    ) -> None:
        device = (0 if usable_gpus() else -1) if cuda_device is None else cuda_device
        super().__init__(serialization_dir, device)
        self._reader: Any = getattr(data_loader, "reader", None)
        if not (isinstance(model, SluExamples) and isinstance(self._reader, SluReader)):
            raise ConfigurationError(
                "The trainer slu_examples needs the model slu_examples, the `slu` reader and the "
                "default data loader."
            )
        self.model: SluExamples = model.to(self.cuda_device)
        self._network = TorchNetwork(self.model, self._reader)
        self._loaders = data_loader, validation_data_loader
        self._steps, self._rate = contrastive_steps, learning_rate
        self._weights = Path(serialization_dir, "best.th")

    @classmethod
    def from_params(cls, params: Params, **extras: Any) -> "ExamplesTrainer":
        if params.params.get("distributed"):
            raise ConfigurationError("slu_examples trains in one process. Leave out `distributed`.")
        theirs = {*inspect.signature(GradientDescentTrainer.from_partial_objects).parameters}
        if unused := sorted(({"cpu_bfloat16", *theirs} - {"cuda_device"}) & params.params.keys()):
            logger.warning("Learning from examples has no use for: %s.", ", ".join(unused))
        for key in unused:
            del params.params[key]
        return super().from_params(params, **extras)

    def train(self) -> dict[str, Any]:
        training, validation = map(_rows_in, self._loaders)
        rows = learnable(self.model, self._reader, training)
        self._check(rows, validation)
        untuned = self._tune(rows) if self._steps else [True] * len(rows)
        left_out = learn_examples(self.model, self._reader, rows)
        left_out = [each for each, is_fair in zip(left_out, untuned, strict=True) if is_fair]
        validated = self._scored(validation)
        calibration = self._calibration(left_out, validated)
        self.model.pipeline = replace(
            self.model.pipeline, calibration=calibration, left_out=LeftOut.of(left_out)
        )
        store_pipeline(self.model, self._reader, self._serialization_dir)
        self._note_for_export()
        with whole_weights():
            torch.save(self.model.state_dict(), self._weights)
        metrics = self._metrics(left_out, validated)
        has_enough = len(rows) >= _ROWS_TO_FINE_TUNE * len(self.model.pipeline.labels.intents)
        if has_enough and metrics.get("left_out_intent_accuracy", 1) < _POOR_ACCURACY:
            say("That is low for so many rows. Look at a report, and try --method fine-tune.")
        return metrics

    def _note_for_export(self) -> None:
        run, pipeline = self._weights.parent, answerer_of(self.model, self._reader).pipeline
        is_plain = type(self._reader) is SluReader and pipeline.mask_rule is None
        if is_plain and (run / "config.json").is_file():
            fingerprint = self.model.sentence_encoder.fingerprint
            FrozenNetwork(pipeline, self._reader.piece_tokenizer(), fingerprint).to_disk(run)

    def _check(self, rows: list[Utterance], validation: list[Utterance]) -> None:
        labels = self.model.pipeline.labels
        words = sum(len(row.word_texts) for row in rows if row.slots is not None)
        check_size(len(rows), len(labels.intents), words)
        for row in () if labels.multi else rows:
            if len(row.intents or ()) > 1:
                raise DataError(
                    f"{row.place}: the utterance has several intents, and the model predicts "
                    "one. Set `multi: true` in the model."
                )
        gold = [labels.gold(row) for row in validation]
        if gold and all(row.intents is None and row.slots is None for row in gold):
            file = gold[0].place and gold[0].place.file
            raise DataError(
                f"{file} has no labels for this model, so it cannot be validation data."
            )

    def _tune(self, rows: list[Utterance]) -> list[bool]:
        """Returns which rows took no part."""
        untuned, answerer = set_aside(rows), answerer_of(self.model, self._reader)
        tuned = [row for row, is_out in zip(rows, untuned, strict=True) if not is_out]
        names = admitted(answerer, name_rows(answerer.pipeline.labels.intents))
        say(f"Tuning the encoder on {len(tuned):,} of the {len(rows):,} rows.")
        tune(self._network, [*tuned, *names], self._steps, self._rate)
        return untuned

    def _scored(self, validation: list[Utterance]) -> Scored:
        pipeline = self.model.pipeline
        rows = [pipeline.labels.gold(row) for row in validation if row.words]
        vectors = embedded(self._network, rows) if rows else []
        return [(row, pipeline.completed(row, scores)) for row, scores in vectors]

    def _calibration(self, left_out: Scored, validated: Scored) -> Calibration:
        options, labels = self.model.calibration_options, self.model.pipeline.labels
        if options is None:
            return Calibration()
        unseen = for_calibration(left_out, validated)
        share = options.out_of_scope_share([row for row, _ in validated])
        tempered = fit_temperatures(labels, unseen[:: len(unseen) // _MOST_TEMPERED + 1])
        return with_example_scope(tempered, labels, unseen, share)

    def _metrics(self, left_out: Scored, validated: Scored) -> dict[str, Any]:
        """Without validation data, the left-out rows stand in for it under the usual names."""
        pipeline = self.model.pipeline
        metrics: dict[str, Any] = {"best_epoch": 0}
        answers: list[Answer] = []
        for title, prefixes, rows in (
            ("left out in turn", ["left_out_", "validation_", "best_validation_"], left_out),
            ("of validation data", ["validation_", "best_validation_"], validated),
        ):
            if rows:
                answers = [Answer(row, pipeline.decode(row, scores, 0)) for row, scores in rows]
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
        return metrics

    def get_best_weights_path(self) -> str | None:
        return str(self._weights.absolute()) if self._weights.is_file() else None


def _rows_in(loader: DataLoader | None) -> list[Utterance]:
    return (
        []
        if loader is None
        else [each["metadata"]["utterance"] for each in loader.iter_instances()]
    )
