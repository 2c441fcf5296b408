// Table 1's multi-intent hosts for 2 cores, on word embeddings. GISCo is trained as its reference's
// code trains it, for a tenth of the epochs.
local lclr = import "lclr.libsonnet";
lclr.small_grid({ gl_gin: 10, co_guiding: 5 }) + {
  data+: { "mixatis-gisco": lclr.pair(lclr.hosts.gisco { epochs:: 20 }) },
}
