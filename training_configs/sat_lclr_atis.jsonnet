// SAT, DCFM and LCLR in one model: intents and slots on ATIS, over MiniLM.
(import "joint.libsonnet") + {
  data:: "atis",
  encoder:: "sentence-transformers/all-MiniLM-L6-v2",
}
