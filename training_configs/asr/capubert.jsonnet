// CapuBERT's fine-tuning. Train capubert_pretraining.jsonnet first.
(import "host.libsonnet") + { pretrained:: "runs/capubert_pretraining/encoder" }
