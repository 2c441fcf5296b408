// Table 1's multi-intent hosts for 2 cores, on word embeddings. A cell takes up to 90 minutes.
local lclr = import "lclr.libsonnet";
// The references' recipe, with the two changes that scored better on dev in `lclr_recipe_small`.
local recipe = { our_schedule:: true, learning_rate:: 2e-3, word_dropout:: 0.1 };
lclr.small_grid({ gl_gin: 30, gisco: 12, co_guiding: 10 }, recipe)
