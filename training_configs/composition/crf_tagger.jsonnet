// SAT as the token embedder of allennlp-models' crf_tagger. Needs: allennlp-slu setup --models
{
  encoder:: "sentence-transformers/all-MiniLM-L6-v2",
  // crf_tagger does not tell its encoder the width, so set this with `encoder`.
  width:: 384,
  epochs:: 10,
  parser:: { type: "spacy", model: "en_core_web_sm" },

  // crf_tagger cannot score a tag outside its vocabulary, so both splits make the vocabulary.
  train_data_path: "slu://home-assistant/train",
  validation_data_path: "slu://home-assistant/dev",

  dataset_reader: {
    type: "slu",
    token_indexers: {
      tokens: {
        type: "syntax_mask",
        key: "ancestor_mask",
        parser: $.parser,
        indexer: { type: "slu_transformer", model_name: $.encoder },
      },
    },
  },
  model: {
    type: "crf_tagger",
    label_namespace: "slot_labels",
    label_encoding: "BIO",
    text_field_embedder: {
      token_embedders: {
        tokens: {
          type: "syntax_aware",
          fuser: "dcfm",
          embedder: { type: "slu_transformer", model_name: $.encoder },
        },
      },
    },
    encoder: { type: "pass_through", input_dim: $.width },
  },
  data_loader: { batch_size: 16, shuffle: true },
  trainer: {
    num_epochs: $.epochs,
    validation_metric: "+f1-measure-overall",
    optimizer: {
      type: "fused_adamw",
      lr: 1e-3,
      parameter_groups: [[["\\.transformer\\."], { lr: 2e-4 }]],
    },
  },
}
