import json

import pytest
import torch
from allennlp.training.callbacks import TrainerCallback

import allennlp_slu
from tests import tiny
from tests.running import allennlp_command, new_process, train


@TrainerCallback.register("test_precision")
class Precision(TrainerCallback):
    seen = None

    def on_start(self, trainer, **kwargs):
        Precision.seen = set()
        decoder = trainer.model.interaction.decoders["intents"]
        decoder.register_forward_hook(lambda _, __, scores: Precision.seen.add(scores.dtype))


def watched(config, options):
    return config(f"{{epochs:: 2, trainer+: {{callbacks: ['test_precision'], {options}}}}}")


def test_asking_for_mixed_precision_on_a_cpu_trains_in_float32(config, tmp_path):
    train(watched(config, "cuda_device: -1, use_amp: true"), tmp_path / "run")
    assert Precision.seen == {torch.float32}


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize(
    ("options", "dtype"), [("", torch.float16), ("use_amp: false", torch.float32)]
)
def test_a_gpu_trains_with_mixed_precision_and_predicts(config, tmp_path, options, dtype):
    assert "Training on cuda" in train(watched(config, options), tmp_path / "run").out
    assert Precision.seen == {dtype}
    on_gpu, on_cpu = (
        allennlp_slu.load(tmp_path / "run/model.tar.gz", device=device).parse("who built it")
        for device in ("cuda", "cpu")
    )
    assert {each.name: each.confidence for each in on_gpu.ranking} == pytest.approx(
        {each.name: each.confidence for each in on_cpu.ranking}, abs=1e-3
    )


def test_two_processes_train_and_score_all_of_the_data(config, tmp_path):
    # 17 rows in batches of 8 leave one rank with a batch more than the other.
    rows = tiny.read_jsonl(tiny.SAMPLE / "dev.jsonl")
    data = tiny.write_jsonl(tmp_path / "dev.jsonl", rows[::3] + rows[1:2])
    changes = """{
      data:: 'home-assistant', slots:: true, crf:: true, decoder:: {type: 'lclr', basis_dim: 48},
      validation_data_path: 'dev.jsonl', test_data_path: 'dev.jsonl',
      validation_data_loader: {batch_size: 8}, distributed: {cuda_devices: [-1, -1]},
      calibrate:: true, slot_swapping:: 0.5,
    }"""
    (tmp_path / "two.jsonnet").write_text(config(changes))
    result = new_process("allennlp", "train", "two.jsonnet", cwd=tmp_path)
    assert result.code == 0, result.err
    assert result.out.count("Test scores:") == 1
    assert "allennlp.common.params" not in result.out

    metrics = json.loads((tmp_path / "runs/two/metrics.json").read_text())
    alone = json.loads(allennlp_command("evaluate", tmp_path / "runs/two/model.tar.gz", data).out)
    assert "slot_f1" in alone
    assert metrics["best_validation_slot_f1"] == pytest.approx(alone["slot_f1"], abs=1e-5)
    for prefix in ("calibrated_validation_", "test_"):
        for name in alone.keys() - {"loss"}:
            assert metrics[prefix + name] == pytest.approx(alone[name], abs=1e-5)
