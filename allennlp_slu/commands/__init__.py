"""The commands of `allennlp-slu`, and in `in_allennlp` our additions to those of `allennlp`."""
