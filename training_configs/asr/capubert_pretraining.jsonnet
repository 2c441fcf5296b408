// Our reading of CapuBERT's pre-training (Nguyen 2022): it restores capitals and punctuation.
(import "pretraining.libsonnet") + {
  epochs:: 30,

  model: { type: "capubert_pretraining", model_name: $.encoder },
}
