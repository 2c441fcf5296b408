// JointBERT with LCLR: intents and slots on ATIS, over BERT-base.
(import "slu.libsonnet") + {
  data:: "atis",
  encoder:: "google-bert/bert-base-uncased",
  slots:: true,
  decoder:: "lclr",
  syntax:: false,
}
