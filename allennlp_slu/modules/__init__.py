"""The parts of a model, and the base classes for writing your own."""

from allennlp_slu.modules import backbones, syntax_aware
from allennlp_slu.modules.fusers import Fuser
from allennlp_slu.modules.interactions import AuxiliaryLoss, Interaction
from allennlp_slu.modules.label_decoders import LabelDecoder

__all__ = ["AuxiliaryLoss", "Fuser", "Interaction", "LabelDecoder", "backbones", "syntax_aware"]
