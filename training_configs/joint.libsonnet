// Intents and slots through LCLR, with the slot settings that scored best on dev data.
(import "slu.libsonnet") + {
  slots:: true,
  decoder:: "lclr",
  crf:: true,
  crf_learning_rate:: 3e-2,
  slot_loss_weight:: 4,
  slot_swapping:: 0.25,
}
