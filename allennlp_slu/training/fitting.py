"""The first step of a run: fits the pipeline to the training data, and to nothing else."""

import glob
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from allennlp.common import Params
from allennlp.common.file_utils import cached_path
from allennlp.data import DatasetReader

from allennlp_slu.corpus.sources import pooled
from allennlp_slu.data import SluReader
from allennlp_slu.pipeline.pipeline import SPLITTER
from allennlp_slu.pipeline.stored_files import StoredFiles


def fit_pipeline(params: Params, folder: str, for_vocabulary: bool) -> None:
    """A run that is recovered keeps what it has, and so does a rank whose launcher has fitted it.

    Every reader and model that is built afterwards finds the pipeline in the folder.
    """
    config = params.params
    found = list(our_readers(config.get("dataset_reader"), config.get("train_data_path")))
    if found and found[0][1] is not None and StoredFiles(folder).read(SPLITTER) is None:
        readers = [
            DatasetReader.from_params(
                Params(each).duplicate() if isinstance(each, dict) else each,
                serialization_dir=folder,
            )
            for each, _ in found
        ]
        paths = (path for _, path in found)
        readers[0].fit(pooled(map(SluReader.read_corpus, readers, paths)))
    found += our_readers(config.get("validation_dataset_reader"), None)
    for reader, _ in found if for_vocabulary else ():
        if isinstance(reader, dict):
            reader.update(parser=None, mask=None)  # Each rank will parse its own share.


def our_readers(config: Any, path: Any) -> Iterator[tuple[Any, Any]]:
    """Each `slu` reader's config with its data, also inside a reader such as `multitask`."""
    name = config.get("type") if isinstance(config, dict) else config
    known = isinstance(name, str) and ("." in name or name in DatasetReader.list_available())
    if known and issubclass(DatasetReader.resolve_class_name(name)[0], SluReader):
        yield config, path
    elif isinstance(config, dict) and "base_reader" in config:
        yield from our_readers(config["base_reader"], _shards(path) if name == "sharded" else path)
    elif isinstance(config, dict) and isinstance(path, dict):
        for key, reader in config.get("readers", {}).items():
            yield from our_readers(reader, path.get(key))


def _shards(path: str | None) -> list[str] | None:
    """As AllenNLP's `sharded` reader finds them: in a folder, in an archive or by a pattern."""
    if path is not None and Path(path).exists():
        path = str(Path(cached_path(path, extract_archive=True), "*"))
    return None if path is None else sorted(glob.glob(path))  # noqa: PTH207
