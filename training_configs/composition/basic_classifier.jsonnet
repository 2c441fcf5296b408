// SAT with DCFM as the Seq2Vec encoder of AllenNLP's own classifier and reader, over MiniLM.
// From the repository root:
//
//   allennlp train training_configs/composition/basic_classifier.jsonnet
//   echo '{"sentence": "will it rain"}' | allennlp predict runs/basic_classifier/model.tar.gz -
{
  encoder:: "sentence-transformers/all-MiniLM-L6-v2",
  // basic_classifier does not tell its encoder the width, so set this with `encoder`.
  width:: 384,
  epochs:: 5,
  parser:: { type: "spacy", model: "en_core_web_sm" },

  train_data_path: "allennlp_slu/corpus/samples/home_assistant/train.jsonl",
  validation_data_path: "allennlp_slu/corpus/samples/home_assistant/dev.jsonl",
  datasets_for_vocab_creation: ["train"],

  dataset_reader: {
    type: "text_classification_json",
    label_key: "intent",
    tokenizer: "slu",
    token_indexers: {
      // The square ancestor mask takes the padding mask's place, and so reaches the encoder.
      tokens: {
        type: "syntax_mask",
        parser: $.parser,
        indexer: { type: "slu_transformer", model_name: $.encoder, namespace: "pieces" },
      },
    },
  },
  model: {
    type: "basic_classifier",
    namespace: "pieces",
    text_field_embedder: {
      token_embedders: { tokens: { type: "slu_transformer", model_name: $.encoder } },
    },
    seq2vec_encoder: { type: "syntax_aware", input_dim: $.width, fuser: "dcfm" },
  },
  data_loader: { batch_size: 16, shuffle: true },
  trainer: {
    num_epochs: $.epochs,
    validation_metric: "+accuracy",
    optimizer: { type: "fused_adamw", lr: 2e-4 },
  },
}
