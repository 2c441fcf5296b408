// SAT with DCFM over RoBERTa-base, on the ASR transcripts of TREC questions, 50 classes.
(import "slu.libsonnet") + {
  data:: "trec50-asr",
  encoder:: "FacebookAI/roberta-base",
}
