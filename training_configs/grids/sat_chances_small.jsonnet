// SAT where it is likeliest to help: on little data, with rare labels, and over a frozen encoder.
local sat = import "sat.libsonnet";
local chances = import "chances.libsonnet";
local pair = ["backbone", "sat"];
{
  seeds: [1, 2, 3],
  baseline: "backbone",
  data: {
    "trec6-300_rows": sat.rows("trec6", pair, sat.small + chances.little(300) + { epochs:: 5 }),
    "trec50-500_rows": sat.rows("trec50", pair, sat.small + chances.little(500)),
    // SAT is then the only layer that learns, so random trees tell its syntax from its size.
    "trec6-frozen": sat.rows(
      "trec6", pair + ["random_trees"], sat.small + chances.frozen + { fast_decoders:: true }
    ),
  },
}
