"""Whole JSON and YAML files, as trees whose nodes know their line."""
