"""What is shown of data and models. Only `attention_recording` imports torch."""
