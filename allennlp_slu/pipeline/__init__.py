"""From a request to its answer, around any network. Imports neither torch nor AllenNLP."""
