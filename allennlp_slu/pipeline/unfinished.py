"""Says so when a model comes from a run that was stopped."""

import json
import logging
from pathlib import Path

from allennlp_slu.pipeline.calibration.calibration import Calibration
from allennlp_slu.pipeline.model_paths import is_slu_model
from allennlp_slu.pipeline.pipeline import CALIBRATION
from allennlp_slu.pipeline.stored_files import FOLDER

logger = logging.getLogger(__name__)


def warn_if_unfinished(folder: Path) -> None:
    """`folder` is a run's, or an unpacked archive."""
    config = json.loads((folder / "config.json").read_bytes())
    if config.get("type") != "slu" or not is_slu_model(config):
        return
    asked = config["model"].get("calibration") is not None and config.get("validation_data_path")
    file = folder / FOLDER / CALIBRATION
    stored = Calibration.from_bytes(file.read_bytes()) if asked and file.is_file() else None
    if asked and (stored is None or (stored.scope is None and stored == Calibration())):
        lacks = "It is not calibrated, so it never abstains and its confidences are raw."
    elif not any((folder / name).is_file() for name in ("weights.th", "metrics.json")):
        lacks = "These are the best weights so far."
    else:
        return
    logger.warning(
        "This model's training has not finished. %s If it was stopped, resume it with --recover.",
        lacks,
    )
