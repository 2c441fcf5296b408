// SAT, DCFM and LCLR in one model: intents and slots on ATIS, over MiniLM.
(import "slu.libsonnet") + {
  data:: "atis",
  encoder:: "sentence-transformers/all-MiniLM-L6-v2",
  slots:: true,
  decoder:: "lclr",
}
