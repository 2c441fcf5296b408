// A try at the best scores on MixATIS on 2 cores: a multi-intent host, or a larger encoder.
local lclr = import "lclr.libsonnet";
local base = (import "../lclr_mixatis.jsonnet") + { bfloat16:: true };
local short = { epochs:: 4, bfloat16:: true, encoder_learning_rate:: 3e-4 };
local no_host = base + short;
// The best host on dev in `lclr_table1_small_mixatis`, with the recipe of `no_host`.
local gl_gin = lclr.hosts.gl_gin + short {
  transformer:: true,
  decoder:: self.lclr,
  intent_loss_weight:: 1,
  max_intents:: no_host.max_intents,
  crf:: no_host.crf,
  crf_learning_rate:: no_host.crf_learning_rate,
  slot_loss_weight:: no_host.slot_loss_weight,
  slot_swapping:: no_host.slot_swapping,
  batch_size:: no_host.batch_size,
};
{
  seeds: [1],
  baseline: "no_host",
  data: {
    mixatis: {
      no_host: no_host,
      gl_gin: gl_gin,
      // The rows recombine few sentences, so one epoch shows each of them many times.
      gl_gin_swapping: gl_gin { slot_swapping:: 0.75 },
      roberta: base { encoder:: "FacebookAI/roberta-base", epochs:: 1, batch_size:: 16 },
    },
  },
}
