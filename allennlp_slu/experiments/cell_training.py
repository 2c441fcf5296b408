"""Trains and scores one cell, in this process."""

import copy
import time
from collections.abc import Iterator
from typing import Any

import torch
from allennlp.commands.train import TrainModel
from allennlp.common import Params
from allennlp.common.logging import prepare_global_logging
from allennlp.common.util import prepare_environment, sanitize
from allennlp.models.archival import CONFIG_NAME, load_archive
from more_itertools import chunked

from allennlp_slu.commands.output import json_line, write_output
from allennlp_slu.compat import console
from allennlp_slu.experiments.folder import CellFolder
from allennlp_slu.training.recovery import discard_partial_checkpoints

_BATCH_SIZE = 32


def train_cell(folder: CellFolder, device: int) -> None:
    """As `allennlp train` would, but it makes no archive. It resumes from any checkpoint."""
    started = time.monotonic()
    config = copy.deepcopy(folder.cell.config)
    config["trainer"]["cuda_device"] = device
    config["evaluate_on_test"] = config.get("test_data_path") is not None
    for key in ("include_in_archive", "distributed", "evaluation"):
        config.pop(key, None)
    params, run = Params(config), str(folder.run)
    folder.run.mkdir(exist_ok=True)
    discard_partial_checkpoints(folder.run)
    resumed = any(folder.run.glob("model_state_*"))
    params.to_file(str(folder.run / CONFIG_NAME))
    with console.quiet():
        prepare_global_logging(run)
        prepare_environment(params)
        loop = TrainModel.from_params(params, serialization_dir=run, local_rank=0)
        metrics = loop.run()
        loop.finish(metrics)
        if loop.evaluation_data_loader is not None:
            write_output(folder.predictions, map(json_line, _test_predictions(run, device)))
    gpu = None if device < 0 else torch.cuda.get_device_name(device)
    folder.finish(
        {
            # Calibration may abstain, and the test scores come after it.
            "dev": _under("best_validation_", metrics) | _under("calibrated_validation_", metrics),
            "test": _under("test_", metrics),
            "epochs": loop.trainer._num_epochs,
            "best_epoch": metrics["best_epoch"] + 1 if "best_epoch" in metrics else None,
            "seconds": None if resumed else round(time.monotonic() - started, 1),
            "device": gpu or f"CPU, threads: {torch.get_num_threads()}",
        }
    )


def _under(prefix: str, metrics: dict[str, Any]) -> dict[str, float]:
    return {
        name.removeprefix(prefix): value
        for name, value in sanitize(metrics).items()
        if name.startswith(prefix) and isinstance(value, int | float)
    }


def _test_predictions(run: str, device: int) -> Iterator[dict[str, Any]]:
    archive = load_archive(run, device)
    archive.model.eval()
    instances = archive.validation_dataset_reader.read(archive.config["test_data_path"])
    for batch in chunked(instances, _BATCH_SIZE):
        for output in archive.model.forward_on_instances(batch):
            yield output["frames"].to_json() if "frames" in output else sanitize(output)
