// Table 1's multi-intent hosts for 2 cores, on word embeddings.
(import "lclr.libsonnet").small_grid({ gl_gin: 10, gisco: 6, co_guiding: 5 })
