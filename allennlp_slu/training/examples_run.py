"""Trains a model of examples with neither torch nor AllenNLP, from a config that `train` wrote."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from allennlp_slu.corpus.read_options import ReadOptions
from allennlp_slu.corpus.utterance import Corpus, Utterance
from allennlp_slu.evaluation.counts import FrameCounts
from allennlp_slu.graphs.encoder_cache import frozen_encoder
from allennlp_slu.pipeline.answerer import Answerer
from allennlp_slu.pipeline.examples.archive import archive_files
from allennlp_slu.pipeline.examples.encoder import CachedEncoderNetwork
from allennlp_slu.pipeline.examples.learner import Fit, fit
from allennlp_slu.pipeline.network import Labels
from allennlp_slu.pipeline.pipeline import Pipeline
from allennlp_slu.pipeline.preprocessor import Preprocessor
from allennlp_slu.storage.archives import write_archive
from allennlp_slu.storage.run_folder import ARCHIVE
from allennlp_slu.storage.stored_files import FOLDER
from allennlp_slu.storage.whole_files import write_whole
from allennlp_slu.training.data_record import corpus_of, overlap_of
from allennlp_slu.training.scores import report_examples, report_test
from allennlp_slu.values.slot_types import SlotTypes


def solved(
    training: Corpus,
    validation: Sequence[Utterance],
    options: ReadOptions,
    types: SlotTypes,
    encoder: str,
) -> tuple[Fit, CachedEncoderNetwork]:
    """The model has the tasks that the training data has."""
    pipeline = Pipeline(Preprocessor(read_options=options), slot_types=types).fit(training)
    labels = Labels.of([*map(pipeline.preprocessor.prepare, training.utterances)])
    pipeline = replace(pipeline, labels=labels)
    network = CachedEncoderNetwork(frozen_encoder(encoder), pipeline)
    return fit(Answerer(pipeline, network), training.utterances, validation), network


def train_from_examples(config: dict[str, Any], place: Path, types: SlotTypes) -> None:
    training, validation, test = (corpus_of(config, s) for s in ("train", "validation", "test"))
    options, encoder = (
        ReadOptions.of_reader(config["dataset_reader"]),
        config["model"]["model_name"],
    )
    fitted, network = solved(training, validation.utterances, options, types, encoder)
    metrics, pipeline = report_examples(fitted), fitted.pipeline
    if test.utterances:
        counts = FrameCounts.of(Answerer(pipeline, network).answer_labelled(test.utterances))
        counts.report_unseen(pipeline.labels)
        metrics |= report_test(counts.scores(), overlap_of(config))
    files = archive_files(config, pipeline, network.encoder)
    loose = {name: content for name, content in files.items() if not name.startswith(FOLDER)}
    for name, content in (loose | {"metrics.json": json.dumps(metrics, indent=2).encode()}).items():
        write_whole(place / name, content)
    write_archive(place / ARCHIVE, files)
