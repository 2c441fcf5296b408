"""A frozen encoder's graph is traced once. Every later model over that encoder reuses it."""

import hashlib
from contextlib import nullcontext
from pathlib import Path

from allennlp_slu.compat.archives import extracted_archive
from allennlp_slu.pipeline.frozen_network import FrozenNetwork
from allennlp_slu.pipeline.model_paths import read_config
from allennlp_slu.storage.content_cache import recall, remember
from allennlp_slu.storage.run_folder import ARCHIVE, is_finished, whole_model
from allennlp_slu.storage.whole_folders import read_unmixed


def frozen_network_in(model: Path) -> FrozenNetwork | None:
    """`None` unless that is all of the model's network. Loading it will name any damage."""
    config = read_config(model)
    if not isinstance(config["model"], dict) or config["model"].get("type") != "slu_examples":
        return None

    def read() -> FrozenNetwork | None:
        if (path := whole_model(model)).is_dir() and not is_finished(path):
            return None
        with nullcontext(path) if path.is_dir() else extracted_archive(path) as folder:
            return FrozenNetwork.from_disk(Path(folder))

    try:
        found = read_unmixed(model, ARCHIVE, read)
    except (OSError, ValueError, KeyError):
        return None
    if found is None or "validation_dataset_reader" in config:
        return None
    return found._replace(pipeline=found.pipeline.with_threshold(config["model"].get("threshold")))


def _key(fingerprint: bytes, precision: str) -> bytes:
    return hashlib.sha256(fingerprint + f"graph {precision}".encode()).digest()


def known_graph(fingerprint: bytes, precision: str) -> bytes | None:
    return recall([key := _key(fingerprint, precision)]).get(key)


def remember_graph(fingerprint: bytes, precision: str, graph: bytes) -> None:
    remember({_key(fingerprint, precision): graph})
