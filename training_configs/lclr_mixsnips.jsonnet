// LCLR with several intents for each utterance, on MixSNIPS, over MiniLM.
(import "joint.libsonnet") + {
  data:: "mixsnips",
  encoder:: "sentence-transformers/all-MiniLM-L6-v2",
  multi:: true,
  max_intents:: 3,
  syntax:: false,
  epochs:: 3,
}
