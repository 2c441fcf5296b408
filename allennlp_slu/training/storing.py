"""What a run keeps of the parts that it fits last."""

from collections.abc import Iterable

from allennlp_slu.data import SluReader
from allennlp_slu.models import SluModel
from allennlp_slu.pipeline.calibration.calibration import Calibration
from allennlp_slu.pipeline.evaluation import Answer, FrameCounts
from allennlp_slu.pipeline.stored_files import StoredFiles
from allennlp_slu.predictors.torch_network import answerer_of


def store_pipeline(model: SluModel, reader: SluReader, folder: str) -> None:
    """The reader's parts are this run's, even where the model came from another archive."""
    answerer_of(model, reader).pipeline.to_disk(StoredFiles(folder).versioned_folder())


def calibration_metrics(answers: Iterable[Answer], calibration: Calibration) -> dict[str, float]:
    scores = FrameCounts.of(answers).scores()
    return {
        **{f"calibrated_validation_{name}": value for name, value in scores.items()},
        "intent_temperature": calibration.intent_temperature,
        "slot_temperature": calibration.slot_temperature,
        "threshold": calibration.threshold,
    }
