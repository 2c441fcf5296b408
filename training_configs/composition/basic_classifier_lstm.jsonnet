// SAT with DCFM as a token embedder, under an LSTM, in AllenNLP's own classifier and reader.
// From the repository root:
//
//   allennlp train training_configs/composition/basic_classifier_lstm.jsonnet
//   echo '{"sentence": "will it rain"}' | allennlp predict runs/basic_classifier_lstm/model.tar.gz -
{
  width:: 64,
  epochs:: 20,
  parser:: { type: "spacy", model: "en_core_web_sm" },

  train_data_path: "allennlp_slu/corpus/samples/home_assistant/train.jsonl",
  validation_data_path: "allennlp_slu/corpus/samples/home_assistant/dev.jsonl",
  datasets_for_vocab_creation: ["train"],

  dataset_reader: {
    type: "text_classification_json",
    label_key: "intent",
    tokenizer: "slu",
    token_indexers: {
      // A stock LSTM cannot take a square mask, so here the mask goes to the token embedder.
      tokens: {
        type: "syntax_mask",
        key: "ancestor_mask",
        parser: $.parser,
        indexer: { type: "single_id", lowercase_tokens: true },
      },
    },
  },
  model: {
    type: "basic_classifier",
    text_field_embedder: {
      token_embedders: {
        tokens: {
          type: "syntax_aware",
          fuser: "dcfm",
          embedder: { type: "embedding", embedding_dim: $.width },
        },
      },
    },
    seq2vec_encoder: { type: "lstm", input_size: $.width, hidden_size: $.width, bidirectional: true },
  },
  data_loader: { batch_size: 16, shuffle: true },
  trainer: {
    num_epochs: $.epochs,
    validation_metric: "+accuracy",
    optimizer: { type: "adam", lr: 3e-3 },
  },
}
