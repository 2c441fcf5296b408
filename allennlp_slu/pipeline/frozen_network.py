"""What an export needs to know of a run whose whole network is a frozen encoder.

With that, and the encoder's graph from an earlier export, it has no need to load torch.
"""

import hashlib
import json
from pathlib import Path
from typing import NamedTuple

from allennlp_slu.pipeline.pipeline import Pipeline
from allennlp_slu.pipeline.stored_files import FOLDER, StoredFiles, check_format
from allennlp_slu.syntax.pieces import PieceTokenizer

_NOTE, _TOKENIZER = "frozen/network.json", "frozen/tokenizer.json"


def _config_hash(run: Path) -> str:
    return hashlib.sha256((run / "config.json").read_bytes()).hexdigest()


class FrozenNetwork(NamedTuple):
    pipeline: Pipeline
    tokenizer: PieceTokenizer
    fingerprint: bytes

    def to_disk(self, run: Path) -> None:
        """Beside the pipeline's own files."""
        note = {"encoder": self.fingerprint.hex(), "config": _config_hash(run)}
        stored = StoredFiles(str(run))
        stored.write(_TOKENIZER, self.tokenizer.document)
        stored.write(_NOTE, json.dumps(note | self.pipeline.settings()).encode())

    @classmethod
    def from_disk(cls, run: Path) -> "FrozenNetwork | None":
        """`None` for any other model, and for a run whose config has been edited since."""
        check_format(run)
        note, tokenizer = map(StoredFiles(str(run)).read, (_NOTE, _TOKENIZER))
        if not (note and tokenizer) or (facts := json.loads(note))["config"] != _config_hash(run):
            return None
        pipeline = Pipeline.from_disk(run / FOLDER, **Pipeline.read_settings(facts))
        if pipeline.examples is None:
            return None
        return cls(pipeline, PieceTokenizer(tokenizer), bytes.fromhex(facts["encoder"]))
