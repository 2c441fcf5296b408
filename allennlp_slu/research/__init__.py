"""What the papers compare their methods with, and the grids that compare them."""
