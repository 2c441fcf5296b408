// GISCo (Song et al. 2022) on MixATIS. `data:: "mixsnips"` also brings that data's settings.
(import "host.libsonnet") + {
  local snips = $.data == "mixsnips",
  data:: "mixatis",
  epochs:: if snips then 150 else 200,
  batch_size:: 16,
  word_encoder:: { type: "self_attentive" },
  interaction:: { type: "gisco" } + if snips then { graph_dropout: 0, slot_dropout: 0.6 } else {},
  voting:: true,
  intent_share:: if snips then 0.7 else 0.8,
  slot_loss_weight:: 1 - $.intent_share,
  optimizer:: {
    type: "fused_adamw",
    [if $.learning_rate != 1e-3 then "lr"]: $.learning_rate,  // 1e-3 is its default.
    amsgrad: true,
    weight_decay: if snips then 5e-4 else 1e-6,
  },
}
