"""Learning from examples in closed form. docs/examples.md explains the method."""
