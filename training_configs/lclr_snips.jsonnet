// JointBERT with LCLR: intents and slots on SNIPS, over BERT-base.
(import "joint.libsonnet") + {
  data:: "snips",
  encoder:: "google-bert/bert-base-uncased",
  syntax:: false,
  epochs:: 5,
  encoder_learning_rate:: 1e-4,
}
