// Our reading of LR-Transformer (Cheng et al. 2021), on ATIS. Every size is unconfirmed.
(import "host.libsonnet") + {
  epochs:: 100,
  // A pretrained encoder takes the place of the layers before the first guess.
  interaction:: { type: "lr_transformer", layers_before: if $.transformer then 0 else 2 },
  lclr:: { type: "lclr", basis_dim: 256 },  // Unused unless `decoder:: self.lclr`.
  optimizer:: { type: "adam", lr: $.learning_rate },

  model+: { auxiliary_losses: [{ type: "tag_generation" }] },
}
