"""Runs a model's frozen encoder on rows, and only on those that it has not embedded before."""

import hashlib
import json
import logging
import sys
from collections.abc import Sequence

import numpy
import torch
from allennlp.data import Batch
from allennlp.nn.util import move_to_device
from tqdm import tqdm

from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.modules.backbones import piece_tensors
from allennlp_slu.pipeline.calibration.fitting import Scored
from allennlp_slu.pipeline.network import Scores, by_row
from allennlp_slu.predictors.torch_network import TorchNetwork
from allennlp_slu.storage.content_cache import recall, remember

logger = logging.getLogger(__name__)


def vectors_of(network: TorchNetwork, prepared: Sequence[Utterance]) -> dict[str, torch.Tensor]:
    model, instances = network.model, network.reader.make_instances(prepared)
    assert model.sentence_encoder is not None
    for instance in instances:
        network.reader.apply_token_indexers(instance)
    (batch := Batch(instances)).index_instances(model.vocab)
    tokens = move_to_device(batch.as_tensor_dict()["tokens"], model._get_prediction_device())
    return model.sentence_encoder(piece_tensors(tokens))


@torch.no_grad()
def embedded(network: TorchNetwork, prepared: Sequence[Utterance]) -> Scored:
    encoder, tokenizer = network.model.sentence_encoder, network.reader.piece_tokenizer()
    assert encoder is not None
    start = encoder.fingerprint
    keys = [
        hashlib.sha256(start + json.dumps(tokenizer.encode(row.written_words)).encode()).digest()
        for row in prepared
    ]
    known = recall(set(keys))
    new = list(
        {k: (k, row) for k, row in zip(keys, prepared, strict=True) if k not in known}.values()
    )
    logger.info("Embedding %d new rows of %d.", len(new), len(prepared))
    batches = network.batches([row for _, row in new])
    hidden = not sys.stderr.isatty()
    for batch in tqdm(batches, "Embedding", unit="batch", leave=False, disable=hidden, delay=1):
        rows = [new[index][1] for index in batch]
        arrays = {name: each.cpu().numpy() for name, each in vectors_of(network, rows).items()}
        for index, scores in zip(batch, by_row(arrays, rows, None), strict=True):
            vectors = [
                each for each in (scores.sentence_vector, scores.word_vectors) if each is not None
            ]
            known[new[index][0]] = numpy.vstack(vectors).tobytes()
    remember({key: known[key] for key, _ in new})

    width = encoder.words.get_output_dim()
    tables = (numpy.frombuffer(known[key], numpy.float32).reshape(-1, width) for key in keys)
    return [
        (row, Scores(sentence_vector=table[0], word_vectors=table[1:] if len(table) > 1 else None))
        for row, table in zip(prepared, tables, strict=True)
    ]
