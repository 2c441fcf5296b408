// allennlp-models' dependency parser, on CoNLL-U. Needs: allennlp-slu setup --models
// The archive then serves as a parser, as in sat_with_biaffine_parser.jsonnet.
{
  // A few invented trees, from the repository root. Point these at a Universal Dependencies treebank.
  train_data_path: "fixtures/trees.conllu",
  validation_data_path: "fixtures/trees.conllu",
  width:: 100,
  epochs:: 20,

  dataset_reader: {
    type: "universal_dependencies",
    token_indexers: { tokens: { type: "single_id", lowercase_tokens: true } },
  },
  // No `pos_tag_embedding`: an utterance comes with no part-of-speech tags.
  model: {
    type: "biaffine_parser",
    text_field_embedder: {
      token_embedders: { tokens: { type: "embedding", embedding_dim: $.width } },
    },
    encoder: {
      type: "lstm",
      input_size: $.width,
      hidden_size: 2 * $.width,
      num_layers: 2,
      bidirectional: true,
    },
    arc_representation_dim: 2 * $.width,
    tag_representation_dim: $.width,
    dropout: 0.3,
    input_dropout: 0.3,
  },
  data_loader: { batch_size: 32, shuffle: true },
  trainer: {
    num_epochs: $.epochs,
    validation_metric: "+UAS",
    grad_norm: 5,
    optimizer: { type: "adam", lr: 2e-3, betas: [0.9, 0.9] },
  },
}
