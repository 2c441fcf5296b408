// GL-GIN on MixATIS for as long as 90 minutes of one core allow. It has the references' recipe,
// with the two changes that scored higher on dev in `lclr_recipe_small`.
local recipe = { our_schedule:: true, learning_rate:: 2e-3, word_dropout:: 0.1 };
local gl_gin = (import "lclr.libsonnet").hosts.gl_gin + recipe { epochs:: 30 };
{
  seeds: [1],
  baseline: "linear",
  data: { "mixatis-gl_gin": { linear: gl_gin } },
}
