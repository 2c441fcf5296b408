// Table 1's multi-intent hosts for 2 cores, on word embeddings. Each is trained as its reference's
// code trains it, for a few of its 200 epochs.
local lclr = import "lclr.libsonnet";
local epochs = { gl_gin: 30, gisco: 20, co_guiding: 20 };
{
  seeds: [1],
  baseline: "linear",
  data: {
    ["mixatis-" + host]: lclr.pair(lclr.hosts[host] { epochs:: epochs[host] })
    for host in std.objectFields(epochs)
  },
}
