"""One test for each patch that makes AllenNLP run. Each fails without its patch."""

import base64
import hashlib
import importlib.metadata
import importlib.util
import inspect
import json
import os
import pickle
import sys

import huggingface_hub
import numpy
import pytest
import torch
import transformers
from allennlp.common import Params, cached_transformers
from allennlp.common.push_to_hf import HfFolder
from allennlp.common.util import import_module_and_submodules
from allennlp.data import Token, Vocabulary
from allennlp.data.data_loaders import MultiProcessDataLoader
from allennlp.data.image_loader import TorchImageLoader
from allennlp.data.token_indexers import (
    PretrainedTransformerIndexer,
    PretrainedTransformerMismatchedIndexer,
)
from allennlp.data.tokenizers import PretrainedTransformerTokenizer
from allennlp.modules.token_embedders import PretrainedTransformerEmbedder
from allennlp.training.learning_rate_schedulers import LearningRateScheduler
from allennlp.training.optimizers import Optimizer

from allennlp_slu.data import SluReader
from tests import tiny
from tests.running import new_process


def optimizer(**options):
    parameters = [("weight", torch.nn.Parameter(torch.ones(1)))]
    return Optimizer.from_params(Params(options), model_parameters=parameters)


def test_the_installed_allennlp_is_the_unmodified_wheel():
    distribution = importlib.metadata.distribution("allennlp")
    sources = [file for file in distribution.files if file.suffix == ".py"]
    assert (distribution.version, len(sources) > 300) == ("2.10.1", True)
    for file in sources:
        digest = base64.urlsafe_b64encode(hashlib.sha256(file.read_binary()).digest())
        assert digest.decode().rstrip("=") == file.hash.value


def test_push_to_hf_imports_and_says_that_it_cannot_work():
    with pytest.raises(RuntimeError, match="no longer has"):
        HfFolder.get_token()
    assert not hasattr(huggingface_hub, "Repository")


@pytest.mark.skipif(importlib.util.find_spec("torchvision"), reason="torchvision is installed")
def test_the_torchvision_stand_in_is_gone_after_import():
    for name in ("grid_embedder", "region_detector"):
        importlib.import_module(f"allennlp.modules.vision.{name}")
    assert not [name for name in sys.modules if name.startswith("torchvision")]
    with pytest.raises(ModuleNotFoundError, match="need torchvision"):
        TorchImageLoader(image_backend="PIL")


def test_huggingface_adamw_steps_and_refuses_what_it_cannot_do():
    adamw = optimizer(type="huggingface_adamw", lr=0.1, weight_decay=0.5)
    (weight,) = adamw.param_groups[0]["params"]
    weight.grad = torch.ones(1)
    adamw.step()
    assert weight.item() == pytest.approx(1 - 0.1 * 0.5 - 0.1)
    assert not hasattr(transformers, "AdamW")
    with pytest.raises(ValueError, match="correct_bias"):
        optimizer(type="huggingface_adamw", correct_bias=False)


def test_the_transformer_tokenizer_builds_and_tokenizes(bert, roberta):
    tokens = PretrainedTransformerTokenizer(bert).tokenize("Play jazz")
    assert [token.text for token in tokens] == ["[CLS]", "play", "jazz", "[SEP]"]
    spaced = PretrainedTransformerTokenizer(roberta, tokenizer_kwargs={"add_prefix_space": True})
    assert [token.text for token in spaced.tokenize("on")] == ["<s>", "Ġon", "</s>"]
    indexer = PretrainedTransformerMismatchedIndexer(bert)
    indexed = indexer.tokens_to_indices([Token("play"), Token("ab")], Vocabulary())
    assert indexed["offsets"] == [(1, 1), (2, 3)]


def test_max_length_folds_into_segments_with_special_tokens(bert):
    tokenizer, vocab = PretrainedTransformerTokenizer(bert), Vocabulary()
    indexer = PretrainedTransformerIndexer(bert, max_length=4)
    indexed = indexer.tokens_to_indices(tokenizer.tokenize("play the jazz"), vocab)
    pieces = tokenizer.tokenizer.convert_ids_to_tokens(indexed["token_ids"])
    assert pieces == ["[CLS]", "play", "the", "[SEP]", "[CLS]", "jazz", "[SEP]"]
    assert pickle.loads(pickle.dumps(indexer))._max_length == 4


def test_reduce_on_plateau_keeps_its_options():
    sgd = optimizer(type="sgd", lr=1.0)
    options = {"type": "reduce_on_plateau", "verbose": True, "patience": 0, "factor": 0.5}
    scheduler = LearningRateScheduler.from_params(Params(options), optimizer=sgd)
    scheduler.step(1.0)
    scheduler.step(2.0)
    assert sgd.param_groups[0]["lr"] == 0.5
    assert inspect.isclass(torch.optim.lr_scheduler.ReduceLROnPlateau)


def test_checkpoints_may_hold_numpy_scalars_and_still_no_code(tmp_path):
    torch.save({"lr": numpy.float64(0.5), "step": numpy.int64(3)}, tmp_path / "numbers.th")
    assert torch.load(tmp_path / "numbers.th") == {"lr": 0.5, "step": 3}
    torch.save({"function": json.dumps}, tmp_path / "code.th")
    with pytest.raises(pickle.UnpicklingError):
        torch.load(tmp_path / "code.th")


def test_spawned_batch_workers_start():
    loader = MultiProcessDataLoader(
        SluReader(),
        "slu://trec6-asr/dev",
        batch_size=2,
        num_workers=1,
        max_instances_in_memory=2,
        start_method="spawn",
    )
    loader.index_with(Vocabulary())
    assert [len(batch["metadata"]) for batch in loader] == [2, 2]


def test_a_half_precision_checkpoint_loads_as_float32(tmp_path):
    name = tiny.save_bert(tmp_path, dtype=torch.float16)
    assert transformers.AutoModel.from_pretrained(name).dtype == torch.float16
    assert cached_transformers.get(name, make_copy=True).dtype == torch.float32


def test_reinit_modules_changes_those_layers_only(bert):
    loaded = cached_transformers.get(bert, make_copy=True).encoder.layer
    fresh = cached_transformers.get(bert, make_copy=True, reinit_modules=1).encoder.layer
    same = [
        a.output.dense.weight.equal(b.output.dense.weight)
        for a, b in zip(loaded, fresh, strict=True)
    ]
    assert same == [True, False]


@pytest.mark.parametrize(("checkpointing", "passes"), [(True, 2), (None, 1)])
def test_gradient_checkpointing_recomputes(bert, checkpointing, passes):
    embedder = PretrainedTransformerEmbedder(bert, gradient_checkpointing=checkpointing).train()
    calls = []
    layer = embedder.transformer_model.encoder.layer[0]
    layer.attention.register_forward_pre_hook(lambda *_: calls.append(1))
    embedder(torch.tensor([[2, 6, 3]]), torch.ones(1, 3, dtype=torch.bool)).sum().backward()
    assert len(calls) == passes


FRESH_PROCESS = """
import sys, warnings

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise SystemExit(f"used the network: {arguments}")

sys.addaudithook(refuse)
import torch
from allennlp.common.plugins import import_plugins
from allennlp.models import Model

import_plugins()
print(*Model.list_available(), "rouge" in sys.modules)
torch.cuda.amp.autocast(False)
warnings.warn("another warning", FutureWarning)
"""


@pytest.fixture(scope="module")
def fresh_process(tmp_path_factory):
    folder = tmp_path_factory.mktemp("empty")
    environment = {**os.environ, "NLTK_DATA": str(folder)}
    result = new_process("python", "-c", FRESH_PROCESS, cwd=folder, env=environment)
    assert result.code == 0, result.err
    return result


def test_only_the_amp_warning_is_filtered(fresh_process):
    assert "torch.cuda.amp" not in fresh_process.err
    assert "another warning" in fresh_process.err


@pytest.mark.skipif(
    not importlib.util.find_spec("allennlp_models"), reason="needs: allennlp-slu setup --models"
)
def test_allennlp_models_registers_everything_without_the_network(fresh_process):
    *models, rouge_is_left_behind = fresh_process.out.split()
    assert {"crf_tagger", "biaffine_parser", "joint_slu"} <= set(models)
    assert rouge_is_left_behind == "False"


def test_importing_a_plugin_runs_none_of_the_users_scripts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "export.py").write_text("raise SystemExit('ran')")
    (tmp_path / "walked/export").mkdir(parents=True)
    for name in ("__init__.py", "export/__init__.py", "export/deep.py", "export/_private.py"):
        (tmp_path / "walked" / name).touch()
    import_module_and_submodules("walked")
    imported = {name for name in sys.modules if name.startswith("walked")}
    assert imported == {"walked", "walked.export", "walked.export.deep"}
