"""From scores to answers, and counting the right ones. Imports neither torch nor AllenNLP."""
