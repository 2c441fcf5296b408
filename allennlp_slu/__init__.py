"""Spoken language understanding for AllenNLP. Importing this loads neither torch nor AllenNLP."""

import allennlp_slu_hook
from allennlp_slu.errors import ArchiveError, DataError, Refusal, SluError
from allennlp_slu.frames.frame import Frame
from allennlp_slu.loading import LoadedModel, load

__version__ = "0.1.0"
__all__ = ["ArchiveError", "DataError", "Frame", "LoadedModel", "Refusal", "SluError", "load"]

# Python skips `.pth` files for packages on PYTHONPATH or installed with `--target`.
allennlp_slu_hook.install()
