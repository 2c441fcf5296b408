from allennlp_slu.modules.backbones.embedder import EmbedderBackbone
from allennlp_slu.modules.backbones.transformer import TransformerBackbone

__all__ = ["EmbedderBackbone", "TransformerBackbone"]
