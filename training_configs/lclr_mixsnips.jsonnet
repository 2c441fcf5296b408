// LCLR with several intents for each utterance, on MixSNIPS, over MiniLM.
(import "slu.libsonnet") + {
  data:: "mixsnips",
  encoder:: "sentence-transformers/all-MiniLM-L6-v2",
  slots:: true,
  decoder:: "lclr",
  multi:: true,
  syntax:: false,
  epochs:: 3,
}
