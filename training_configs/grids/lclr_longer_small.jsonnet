// GL-GIN on MixATIS for 30 of its 200 epochs, which take a little over an hour on one core. The
// other rows add, one after the other, two changes that scored higher on dev in `lclr_recipe_small`.
local references = (import "lclr.libsonnet").hosts.gl_gin { epochs:: 30 };
local our_schedule = references { our_schedule:: true, learning_rate:: 2e-3 };
{
  seeds: [1],
  baseline: "references",
  data: {
    mixatis: {
      references: references,
      our_schedule: our_schedule,
      and_word_dropout: our_schedule { word_dropout:: 0.1 },
    },
  },
}
