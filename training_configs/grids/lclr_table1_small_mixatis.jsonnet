// Table 1's multi-intent hosts for 2 cores, on word embeddings. Each is trained as its reference's
// code trains it, for a few of its 200 epochs.
(import "lclr.libsonnet").small_grid({ gl_gin: 30, gisco: 20, co_guiding: 20 }, recipe={})
