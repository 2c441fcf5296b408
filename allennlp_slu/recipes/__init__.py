"""From a look at some data to a training config. Imports neither torch nor AllenNLP."""
