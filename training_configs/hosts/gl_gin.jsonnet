// GL-GIN (Qin et al. 2021) on MixATIS. `data:: "mixsnips"` also brings that data's settings.
(import "host.libsonnet") + {
  local snips = $.data == "mixsnips",
  data:: "mixatis",
  epochs:: if snips then 100 else 200,
  batch_size:: 16,
  embedding_dim:: if snips then 64 else 128,
  word_encoder:: { type: "self_attentive", [if $.scale_after_softmax then "scale_after_softmax"]: true },
  interaction:: { type: "gl_gin" } + if snips then { num_heads: 8, head_dim: 128, reach: 1 } else {},
  lclr:: { type: "lclr", basis_dim: 384 },  // Unused unless `decoder:: self.lclr`.
  voting:: true,
  intent_share:: 0.9,
  slot_loss_weight:: 0.1,
}
