import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

import allennlp_slu
from tests import tiny
from tests.running import allennlp_command, rounded, warm_process

# Notes what each rank parses, and that it leaves. Each word is the head of the next.
NOTING_PARSER = """
import torch.distributed as ranks
from allennlp_slu.data import DependencyParser

@DependencyParser.register("noting")
class Noting(DependencyParser):
    def parse(self, sentences):
        with open(f"parsed-{ranks.get_rank() if ranks.is_initialized() else 'alone'}", "a") as file:
            file.writelines(" ".join(words) + "\\n" for words in sentences)
        return [list(range(len(words))) for words in sentences]

def leave(stock=ranks.destroy_process_group):
    open(f"left-{ranks.get_rank()}", "x").close()
    stock()

ranks.destroy_process_group = leave
"""


@pytest.fixture
def joint(bert, parser, tmp_path, monkeypatch):
    """Writes the shipped multi-GPU config, on CPUs and with changes."""
    monkeypatch.chdir(tmp_path)
    # 17 rows in batches of 8 leave one rank with a batch more than the other.
    rows = tiny.read_jsonl(tiny.SAMPLE / "dev.jsonl")
    tiny.write_jsonl(tmp_path / "dev.jsonl", rows[::3] + rows[1:2])
    shared = """{
      devices:: [-1, -1], data:: 'home-assistant', decoder:: {type: 'lclr', basis_dim: 48},
      validation_data_path: 'dev.jsonl', test_data_path: 'dev.jsonl',
      validation_data_loader: {batch_size: 8},
    }"""
    return lambda changes: (tmp_path / "two.jsonnet").write_text(
        tiny.shrunk("multi_gpu.jsonnet", bert, parser, f"{shared} + {changes}")
    )


def test_two_processes_train_calibrate_and_score_all_of_the_data(joint, tmp_path):
    (tmp_path / "noting.py").write_text(NOTING_PARSER)
    joint("{syntax:: true, slot_swapping:: 0.5}")
    result = warm_process(
        "allennlp", "train", "two.jsonnet", "--include-package=noting", forks=False
    )
    assert result.code == 0, result.err
    assert sorted(file.name for file in tmp_path.glob("left-*")) == ["left-0", "left-1"]
    assert result.out.count("Test scores:") == result.out.count("Calibrated on 17") == 1
    assert "allennlp.common.params" not in result.out

    metrics = json.loads((tmp_path / "runs/two/metrics.json").read_text())
    alone = json.loads(allennlp_command("evaluate", "runs/two/model.tar.gz", "dev.jsonl").out)
    assert "slot_f1" in alone
    assert metrics["best_validation_slot_f1"] == pytest.approx(alone["slot_f1"], abs=1e-5)
    for prefix in ("calibrated_validation_", "test_"):
        for name in alone.keys() - {"loss"}:
            assert metrics[prefix + name] == pytest.approx(alone[name], abs=1e-5)


def test_two_nodes_each_parse_their_share_and_end_with_the_same_model(joint, tmp_path):
    (tmp_path / "noting.py").write_text(NOTING_PARSER)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    joint(
        "{syntax:: true, parser:: 'noting', slot_swapping:: 0, calibrate:: false, devices:: [-1], "
        f"test_data_path: null, distributed+: {{num_nodes: 2, primary_port: {port}}}}}"
    )

    def node(rank):
        flags = ["-s", f"node{rank}", "--node-rank", rank, "--include-package", "noting"]
        return warm_process("allennlp", "train", "two.jsonnet", *flags)

    with ThreadPoolExecutor() as pool:
        for result in pool.map(node, "01"):
            assert result.code == 0, result.err
    shares = {file.name: file.read_text().splitlines() for file in tmp_path.glob("parsed-*")}
    assert {name: len(share) for name, share in shares.items()} == {
        "parsed-0": 120 + 9,
        "parsed-1": 120 + 8,
    }
    assert not set(shares["parsed-0"]) & set(shares["parsed-1"])
    first, second = (
        allennlp_slu.load(f"node{rank}/model.tar.gz", include_package="noting").parse("play jazz")
        for rank in "01"
    )
    assert first.to_json() == rounded(second.to_json())
