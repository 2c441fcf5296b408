import logging
from pathlib import Path
from typing import Any

import torch.distributed
from allennlp.commands.train import TrainModel
from allennlp.common import Params
from allennlp.common.util import dump_metrics, is_distributed
from allennlp.data import DataLoader
from allennlp.models.archival import Archive, load_archive
from allennlp.training import GradientDescentTrainer
from allennlp.training.util import evaluate

from allennlp_slu.compat.console import say
from allennlp_slu.compat.registry import attributes
from allennlp_slu.corpus.downloads import WORD_VECTORS, cached
from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.errors import DataError
from allennlp_slu.models import JointSlu, SluExamples, SluModel
from allennlp_slu.storage import unfinished
from allennlp_slu.storage.run_folder import VALIDATED_WEIGHTS, discard_partial_checkpoints
from allennlp_slu.training.calibration import calibrate, reset_pipeline
from allennlp_slu.training.data_record import corpus_of, overlap_of
from allennlp_slu.training.progress import Progress
from allennlp_slu.training.recovery import ExactRecovery
from allennlp_slu.training.scores import describe, report_test

logger = logging.getLogger(__name__)


@TrainModel.register("slu", constructor="from_partial_objects")
class SluTrainModel(TrainModel):
    """A run whose config says `type: "slu"` at the top.

    It takes the stock keys. Vocabularies come from the training data alone, and the test data is
    scored, unless the config says otherwise. It shows progress, and survives a kill at any moment.
    If the model has a `calibration` section, it ends by fitting one.
    """

    # What calibration needs. It is kept from the start, since the files may be edited meanwhile.
    _rows: tuple[list[Utterance], list[Utterance]]
    _config: dict[str, Any]
    _overlap: dict[str, int] | None

    @classmethod
    def from_params(cls, params: Params, **extras: Any) -> "SluTrainModel":
        params.params.setdefault("datasets_for_vocab_creation", ["train"])
        params.params.setdefault("evaluate_on_test", True)
        _use_verified_vectors(params.params.get("model"))
        if extras.get("local_rank") == 0:
            discard_partial_checkpoints(Path(extras["serialization_dir"]))
        config = params.duplicate().params
        run = super().from_params(params, **extras)
        run._overlap = overlap_of(config) if run.evaluate_on_test else None
        if run._calibrates():
            run._rows = (
                corpus_of(config, "train").utterances,
                corpus_of(config, "validation").utterances,
            )
            run._config = config
        return run

    def run(self) -> dict[str, Any]:
        if isinstance(self.model, SluModel):
            reset_pipeline(self.model, self.serialization_dir)
        if isinstance(self.trainer, GradientDescentTrainer):
            if isinstance(self.model, JointSlu):
                self._check_data()
                self.model.interaction.before_training(self.trainer.data_loader.iter_instances())
            folder = self.serialization_dir
            self.trainer._callbacks += [ExactRecovery(folder), Progress(folder)]
        metrics = super().run()
        # NCCL hangs unless every rank leaves. What follows is an ordinary single process.
        if is_distributed():
            torch.distributed.barrier()
            torch.distributed.destroy_process_group()
        return metrics

    def _check_data(self) -> None:
        """Finds now what would otherwise stop the run during or after its first epoch."""
        outside = None
        for instance in self.trainer.data_loader.iter_instances():
            row = instance["metadata"]["utterance"]
            outside = outside or (row.out_of_scope_label and (row.place, row.out_of_scope_label))
            if self.model.intents is not None:
                self.model.intents.check_trainable(row)
        validation = self.trainer._validation_data_loader
        first = None if validation is None else next(iter(validation.iter_instances()), None)
        if first is not None and not self.model.can_score(first):
            file = first["metadata"]["utterance"].place.file
            raise DataError(
                f"{file} has no labels for this model, so it cannot be validation data."
            )
        if outside and not self._calibrates():
            logger.warning(
                "%s: %r means out of scope, but a model with no `calibration` never abstains. "
                'To learn it as an ordinary intent, give such rows `"in_scope": true`.',
                *outside,
            )
        if self.model.calibration_options is not None and validation is None:
            logger.warning("With no validation data, the model is not calibrated.")

    def _calibrates(self) -> bool:
        asked = isinstance(self.model, JointSlu) and self.model.calibration_options is not None
        return asked and getattr(self.trainer, "_validation_data_loader", None) is not None

    def finish(self, metrics: dict[str, Any]) -> None:
        tests = self.evaluation_data_loader is not None and self.evaluate_on_test
        best = describe(metrics, "best_validation_")
        if best and not isinstance(self.model, SluExamples):
            say(f"Kept epoch {metrics['best_epoch'] + 1}: dev {best}")
        if tests or self._calibrates():
            # What is calibrated and scored is the run as it was stored, which users will load.
            device, folder = self.trainer.cuda_device, Path(self.serialization_dir)
            cuda_device = device.index if device.type == "cuda" else -1
            weights = file if (file := folder / VALIDATED_WEIGHTS).is_file() else None
            with attributes(unfinished.logger, disabled=True):
                archive = load_archive(folder, cuda_device, weights_file=weights)
            if self._calibrates():
                metrics.update(calibrate(archive, self._config, *self._rows, folder))
            if tests:
                scores = self._score_test_data(archive, cuda_device)
                metrics.update(report_test(scores, self._overlap))
        dump_metrics(str(Path(self.serialization_dir, "metrics.json")), metrics, log=True)

    def _score_test_data(self, archive: Archive, cuda_device: int) -> dict[str, Any]:
        config = archive.config
        loader = DataLoader.from_params(
            config.get("validation_data_loader", None) or config["data_loader"],
            reader=archive.validation_dataset_reader,
            data_path=config["test_data_path"],
        )
        loader.index_with(archive.model.vocab)
        return evaluate(archive.model, loader, cuda_device, self.batch_weight_key)


def _use_verified_vectors(config: Any) -> None:
    """Puts a checked copy in the place of each `pretrained_file` whose hash we know."""
    for key, value in config.items() if isinstance(config, dict) else ():
        if key == "pretrained_file" and (download := WORD_VECTORS.get(value)):
            config[key] = str(cached(download.url.rpartition("/")[2], download))
        _use_verified_vectors(value)
