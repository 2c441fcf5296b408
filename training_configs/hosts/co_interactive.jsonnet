// The Co-Interactive Transformer (Qin et al. 2021), on ATIS. This downloads GloVe, which is 2 GB:
// `embeddings:: null` does without.
(import "host.libsonnet") + {
  epochs:: 100,
  embedding_dim:: 300,
  embeddings:: "https://allennlp.s3.amazonaws.com/datasets/glove/glove.840B.300d.txt.gz",
  word_encoder:: { type: "slu_bilstm", width: 128, dropout: 0.8 },
  interaction:: { type: "co_interactive" },
  lclr:: { type: "lclr", basis_dim: 256 },  // Unused unless `decoder:: self.lclr`.
  crf:: true,
  // The reference sums over an utterance's words, of which there are about ten. We average.
  slot_loss_weight:: 10,
  optimizer:: { type: "slu_radam", lr: $.learning_rate, weight_decay: 1e-6 },

  trainer+: if $.our_schedule then {} else {
    learning_rate_scheduler: { type: "multi_step", milestones: [40, 70], gamma: 0.5 },
    callbacks+: [{ type: "later_loss_weights", after_epochs: 40, intents: 0.8, slots: 2 }],
  },
}
