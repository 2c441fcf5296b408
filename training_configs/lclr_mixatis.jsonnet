// LCLR with several intents for each utterance, on MixATIS, over MiniLM.
(import "slu.libsonnet") + {
  data:: "mixatis",
  encoder:: "sentence-transformers/all-MiniLM-L6-v2",
  slots:: true,
  decoder:: "lclr",
  multi:: true,
  syntax:: false,
  epochs:: 5,
}
