"""Every cell of every shipped grid builds, with tiny parts, and gives a loss."""

import contextlib
import itertools
import json
import re

import pytest
from allennlp.commands.train import TrainModel
from allennlp.common import Params

from allennlp_slu.research.experiments.fairness import check_grid
from allennlp_slu.research.experiments.grid import read_grid
from tests import tiny

GRIDS = sorted(path.stem for path in (tiny.CONFIGS / "grids").glob("*.jsonnet"))
NOT_BUILT = ("_seed", "include_in_archive")
ENCODERS = r"FacebookAI/roberta-base|google-bert/[\w-]+|sentence-transformers/[\w-]+"
WRITTEN = r"runs/structure_data/{}/(\w+)\.jsonl"


@pytest.fixture(scope="module")
def shrink(bert, parser, phoneme_encoder):
    def shrink(config):
        text = re.sub(
            rf"{ENCODERS}|runs/(spokencse|capubert)_[\w-]+/encoder", bert, json.dumps(config)
        )
        text = re.sub(r"runs/phoneme_bert_[\w-]+/encoder", phoneme_encoder, text)
        text = re.sub(r"en_core_web_\w+", parser, text)
        # test_models_package.py trains and uses such a parser.
        text = re.sub(r'\{"archive_file": "runs/biaffine[^}]+\}', '"random"', text)
        return re.sub(r'"pretrained_file": "[^"]+"', '"pretrained_file": null', text)

    return shrink


@pytest.fixture(scope="module")
def built():
    """Grids share many cells, and data sets of one layout build alike."""
    return set()


@pytest.mark.parametrize("name", GRIDS)
def test_shipped_grid(name, shrink, built, tmp_path):
    grid = read_grid(str(tiny.CONFIGS / f"grids/{name}.jsonnet"))
    assert grid.baseline is not None
    with contextlib.chdir(tmp_path):
        for data, split in itertools.product(grid.data, ("train", "dev", "test")):
            (written := tmp_path / "runs/structure_data" / data).mkdir(parents=True, exist_ok=True)
            tiny.write_jsonl(written / f"{split}.jsonl", [{"text": split, "intent": "go"}])
        assert not any("other_rows" in note for note in check_grid(grid).values())
    for number, cell in enumerate(each for each in grid.cells() if each.seed == grid.seeds[0]):
        # test_structure_data.py checks the rows of these tasks.
        text = re.sub(WRITTEN.format(cell.data), r"slu://atis/\1", shrink(cell.config))
        config = json.loads(text)
        key = json.dumps(
            [config["model"], config["dataset_reader"], config["trainer"].get("callbacks")]
        )
        named = f"slu://{cell.data.partition('-')[0]}", f"runs/structure_data/{cell.data}/train"
        assert cell.config["train_data_path"].startswith(named)
        if key not in built:
            built.add(key)
            config = {key: value for key, value in config.items() if not key.endswith(NOT_BUILT)}
            config["trainer"]["cuda_device"] = -1
            (folder := tmp_path / str(number)).mkdir()
            run = TrainModel.from_params(
                Params(config), serialization_dir=str(folder), local_rank=0
            )
            assert run.model.eval()(**next(iter(run.trainer.data_loader)))["loss"].isfinite(), cell
