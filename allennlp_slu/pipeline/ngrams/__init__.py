"""A linear model of words and their spelling, blended with a fine-tuned network's intents."""
