"""Utterances and the files they come from. Imports neither torch nor AllenNLP."""
