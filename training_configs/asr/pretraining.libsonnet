// What the pre-trainings share. They read a benchmark's training rows and none of their labels,
// and leave the result in the run's `encoder/`.
(import "../slu.libsonnet") + {
  data:: "trec6-asr",
  encoder:: "FacebookAI/roberta-base",
  syntax:: false,

  test_data_path: null,
  data_loader: { batch_size: $.batch_size, shuffle: true },
  trainer+: {
    validation_metric: "-loss",
    patience: 3,
    optimizer: { type: "fused_adamw", lr: $.encoder_learning_rate },
    callbacks: [{ type: "save_encoder" }],
  },
}
