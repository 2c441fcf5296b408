// SAT with DCFM over a BiLSTM on word embeddings, in joint_slu. Nothing is pretrained but the parser.
(import "../slu.libsonnet") + {
  data:: "home-assistant",
  epochs:: 20,
  batch_size:: 16,

  dataset_reader+: { token_indexers: { tokens: { type: "single_id", lowercase_tokens: true } } },
  model+: {
    backbone: {
      type: "slu_embedder",
      text_field_embedder: { token_embedders: { tokens: { type: "embedding", embedding_dim: 64 } } },
      encoder: { type: "lstm", hidden_size: 48, bidirectional: true },
    },
  },
  trainer+: { optimizer: { type: "fused_adamw", lr: 3e-3 } },
}
