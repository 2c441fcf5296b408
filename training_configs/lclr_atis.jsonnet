// JointBERT with LCLR: intents and slots on ATIS, over BERT-base.
(import "joint.libsonnet") + {
  data:: "atis",
  encoder:: "google-bert/bert-base-uncased",
  syntax:: false,
  epochs:: 8,
  encoder_learning_rate:: 1e-4,
}
