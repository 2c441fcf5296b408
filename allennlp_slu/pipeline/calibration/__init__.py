"""Honest confidences, and when to abstain. docs/confidence.md explains the method."""
