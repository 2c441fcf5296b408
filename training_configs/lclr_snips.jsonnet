// JointBERT with LCLR: intents and slots on SNIPS, over BERT-base.
(import "slu.libsonnet") + {
  data:: "snips",
  encoder:: "google-bert/bert-base-uncased",
  slots:: true,
  decoder:: "lclr",
  syntax:: false,
  epochs:: 5,
}
