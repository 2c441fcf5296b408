// JointBERT (Chen et al. 2019) on ATIS. Its own encoder is BERT; without that, it gets a BiLSTM.
(import "host.libsonnet") + {
  transformer:: true,
  encoder:: "google-bert/bert-base-uncased",
  word_encoder:: { type: "slu_bilstm", width: 256, dropout: 0.4 },  // Unused unless `transformer:: false`.
  interaction:: { type: "joint_bert" },
}
