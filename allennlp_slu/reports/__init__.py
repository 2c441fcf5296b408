"""The HTML report and the attention picture. Imports neither torch nor AllenNLP."""
