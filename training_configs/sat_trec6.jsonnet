// SAT with DCFM over RoBERTa-base, on the ASR transcripts of TREC questions, 6 classes.
(import "slu.libsonnet") + {
  data:: "trec6-asr",
  encoder:: "FacebookAI/roberta-base",
}
