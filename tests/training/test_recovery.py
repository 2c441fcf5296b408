import json
import shutil
import time

import pytest
import torch
from allennlp.training.callbacks import TrainerCallback

from tests.running import allennlp_command, train, warm_start

# With no validation data the last epoch is the one kept, so every step shows in the weights.
LONG = """{
  data:: 'home-assistant', epochs:: 8, validation_data_path:: null,
  trainer+: {cuda_device: -1},
}"""


def assert_same_weights(first, second):
    first, second = (torch.load(folder / "best.th") for folder in (first, second))
    assert [name for name in first if not first[name].equal(second[name])] == []


def test_a_killed_run_ends_as_if_it_had_never_stopped(config, tmp_path):
    train(config(LONG + " + {slots:: true, slot_swapping:: 0.3, epochs:: 5}"), tmp_path / "whole")
    killed, command = tmp_path / "killed", ["train", tmp_path / "whole.jsonnet", "-s"]
    with warm_start("allennlp", *command, killed) as process:
        while process.is_alive() and not (killed / "metrics_epoch_1.json").exists():
            time.sleep(0.005)
    assert not (killed / "model.tar.gz").exists()

    assert "add --recover" in allennlp_command(*command, killed).err
    result = allennlp_command(*command, killed, "--recover")
    assert (result.code, "resuming after epoch" in result.out) == (0, True)
    assert_same_weights(killed, tmp_path / "whole")


@TrainerCallback.register("test_interrupt")
class Interrupt(TrainerCallback):
    at_epoch = None

    def on_batch(self, trainer, inputs, outputs, metrics, epoch, *args, **kwargs):
        if epoch == Interrupt.at_epoch:
            raise KeyboardInterrupt


@pytest.mark.parametrize("epoch", [0, 2])
@pytest.mark.parametrize(
    "scheduler", ["super.learning_rate_scheduler", "{type: 'cosine', t_initial: 3}"]
)
def test_an_interrupted_run_with_a_half_written_checkpoint(
    config, tmp_path, monkeypatch, epoch, scheduler
):
    trainer = f"{{callbacks: ['test_interrupt'], learning_rate_scheduler: {scheduler}}}"
    jsonnet = config(f"{LONG} + {{data:: 'trec6-asr', epochs:: 3, trainer+: {trainer}}}")
    train(jsonnet, tmp_path / "whole")
    stopped = tmp_path / "stopped"
    with monkeypatch.context() as patch:
        patch.setattr(Interrupt, "at_epoch", epoch)
        result = allennlp_command("train", tmp_path / "whole.jsonnet", "-s", stopped)
    assert (result.code, "--recover" in result.err) == (1, True)

    shutil.copy(tmp_path / "whole/best.th", stopped / f"model_state_e{epoch + 1}_b0.th")
    (stopped / f"training_state_e{epoch + 1}_b0.th").write_bytes(b"PK\x03\x04 cut short")
    train(jsonnet, stopped, "--recover")
    assert_same_weights(stopped, tmp_path / "whole")


def test_a_kill_between_the_last_checkpoint_and_the_best_weights(config, tmp_path):
    jsonnet = config(f"{LONG} + {{epochs:: 1}}")
    train(jsonnet, tmp_path / "whole")
    killed = shutil.copytree(tmp_path / "whole", tmp_path / "killed")
    for name in ("best.th", "model.tar.gz", "metrics.json"):
        (killed / name).unlink()
    train(jsonnet, killed, "--recover")
    assert_same_weights(killed, tmp_path / "whole")
    assert "test_intent_accuracy" in json.loads((killed / "metrics.json").read_text())
