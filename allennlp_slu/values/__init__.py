"""What a slot's text stands for."""
