"""Settles a config's `auto` section, which offers a model of examples in place of fine-tuning."""

import logging
from typing import Any

from allennlp.common import Params
from more_itertools import collapse

from allennlp_slu.compat.console import say
from allennlp_slu.corpus.splits import APART, REST, SET_ASIDE, rejoined

logger = logging.getLogger(__name__)

# They mean the same under either method, so setting them is no wish to fine-tune.
_SHARED = {"model": ("calibration", "threshold"), "trainer": ("cuda_device",)}


def settle_method(params: Params) -> None:
    """The examples are taken unless something has changed a setting that only fine-tuning has.

    So a script that sets the epochs or the trainer, by a hidden field or by `--overrides`, gets
    what it asks for. A model of examples sets no rows aside.
    """
    config = params.params
    if (auto := config.pop("auto", None)) and config.get("type") == "slu":
        _choose(config, auto)
    if isinstance(model := config.get("model"), dict) and model.get("type") == "slu_examples":
        paths = rejoined(config.get("train_data_path"), config.get("validation_data_path"))
        config["train_data_path"], config["validation_data_path"] = paths
    for part in _unused_parts(config):
        logger.warning(
            "%s is neither trained nor scored on. Train on the whole of that data.", part
        )


def _unused_parts(config: dict[str, Any]) -> list[str]:
    """The rows that the training path sets aside, and that no other path names."""
    train, *others = (
        [*collapse([config.get(f"{split}_data_path")])] for split in ("train", "validation", "test")
    )
    parts = [
        each.removesuffix(REST + part) + part
        for each in train
        for part in (SET_ASIDE, APART)
        if str(each).endswith(f"#{REST}{part}")
    ]
    return [part for part in parts if part not in [*train, *others[0], *others[1]]]


def _choose(config: dict[str, Any], auto: dict[str, Any]) -> None:
    changed = [
        section
        for section, suggested in auto["unless_changed"].items()
        if _own(section, config.get(section)) != _own(section, suggested)
    ]
    if changed:
        say(f"Fine-tuning, since the config's `{changed[0]}` is no longer as `init` wrote it.")
        return
    # Even where an edit has given the config other validation data, no row is to go unused.
    if unused := _unused_parts(config):
        config["validation_data_path"] = [
            *collapse([config["validation_data_path"] or []]),
            *unused,
        ]
    for section, keys in _SHARED.items():
        shared = {key: config[section][key] for key in keys if key in config[section]}
        config[section] = auto["examples"][section] | shared


def _own(section: str, settings: Any) -> Any:
    if not isinstance(settings, dict):
        return settings
    return {key: value for key, value in settings.items() if key not in _SHARED.get(section, ())}
