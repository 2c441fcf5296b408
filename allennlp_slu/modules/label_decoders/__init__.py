from allennlp_slu.modules.label_decoders.label_decoder import LabelDecoder
from allennlp_slu.modules.label_decoders.lclr import Lclr
from allennlp_slu.modules.label_decoders.linear import LinearDecoder

__all__ = ["LabelDecoder", "Lclr", "LinearDecoder"]
