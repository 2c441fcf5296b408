"""Turns utterances into AllenNLP instances."""

from allennlp_slu.data.for_stock_readers import SyntaxMaskIndexer, WordTokenizer
from allennlp_slu.data.parsers import AllenNlpParser, DependencyParser, RandomParser, SpacyParser
from allennlp_slu.data.reader import SluReader
from allennlp_slu.data.transformer_indexer import SluTransformerIndexer

__all__ = [
    "AllenNlpParser",
    "DependencyParser",
    "RandomParser",
    "SluReader",
    "SluTransformerIndexer",
    "SpacyParser",
    "SyntaxMaskIndexer",
    "WordTokenizer",
]
