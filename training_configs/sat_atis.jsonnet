// SAT with DCFM over RoBERTa-base, on the ASR transcripts of ATIS, 8 intents.
(import "slu.libsonnet") + {
  data:: "atis-asr",
  encoder:: "FacebookAI/roberta-base",
}
