from allennlp_slu.modules.backbones.embedder import EmbedderBackbone
from allennlp_slu.modules.backbones.transformer import TransformerBackbone, TransformerWords
from allennlp_slu.modules.backbones.word_backbone import WordBackbone

__all__ = ["EmbedderBackbone", "TransformerBackbone", "TransformerWords", "WordBackbone"]
