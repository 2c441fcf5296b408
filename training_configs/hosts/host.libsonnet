// What the LCLR paper's seven hosts share. Each runs on its own paper's word-embedding encoder or,
// with `transformer:: true`, on `encoder::`. `lclr` is `decoder:: self.lclr`.
(import "../slu.libsonnet") + {
  transformer:: false,
  embedding_dim:: 128,
  // Word vectors to start from, as a path or URL.
  embeddings:: null,
  // Whether a `self_attentive` word encoder scales its attention as the references' code does.
  scale_after_softmax:: true,
  // Without `embeddings`, the deviation of the vectors' first values. `null` is Xavier's, about 0.05.
  embedding_deviation:: 1,
  // The chance that a training word is read as unknown. No reference does that.
  word_dropout:: 0,
  // A Seq2Seq encoder over the embeddings.
  word_encoder:: null,
  interaction:: error "Set `interaction::`.",
  // A joint basis needs one width, with room for all labels: ATIS has 141.
  lclr:: { type: "lclr" },

  data:: "atis",
  slots:: true,
  syntax:: false,
  multi:: std.startsWith($.data, "mix"),
  // For one vote a word. The references average the binary cross-entropies, which we sum.
  local num_intents = { mixatis: 17, mixsnips: 7 },
  intent_share:: 1,
  intent_loss_weight:: $.intent_share / (if $.multi then std.get(num_intents, $.data, 10) else 1),

  // With `false`, the optimizer and schedule are the paper's, and not those of our other configs.
  our_schedule:: $.transformer,
  learning_rate:: if $.our_schedule then super.learning_rate else 1e-3,
  optimizer:: { type: "adam", lr: $.learning_rate, weight_decay: 1e-6 },

  // Batches of like length are quicker, but in the multi-intent data their rows also have like
  // numbers of intents.
  shuffle:: true,
  data_loader: if $.shuffle then { batch_size: $.batch_size, shuffle: true } else super.data_loader,

  dataset_reader+: if $.transformer then {} else {
    token_indexers: { tokens: { type: "single_id", lowercase_tokens: true } },
  },
  model+: {
    backbone: if $.transformer then super.backbone else {
      type: "slu_embedder",
      text_field_embedder: {
        token_embedders: {
          tokens: { type: "embedding", embedding_dim: $.embedding_dim, pretrained_file: $.embeddings },
        },
      },
      encoder: $.word_encoder,
      [if $.word_dropout > 0 then "word_dropout"]: $.word_dropout,
    },
    [if !$.transformer && $.embeddings == null && $.embedding_deviation != null then "initializer"]: {
      regexes: [["token_embedder_tokens\\.weight", { type: "normal", std: $.embedding_deviation }]],
    },
    interaction: $.interaction,
    intents+: { loss_weight: $.intent_loss_weight },
  },
  trainer+: if $.our_schedule then {} else {
    optimizer: $.optimizer,
    learning_rate_scheduler: null,
    grad_norm: false,
  },
}
