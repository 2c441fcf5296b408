// `sat_trec6` against its backbone, and with the clean text's parse, which is the paper's setting.
// The paper trains for 10 epochs. These rows have fewer, in bfloat16, to fit a CPU.
local sat = import "sat.libsonnet";
local names = ["backbone", "sat", "clean_parse_not_live"];
{
  seeds: [1, 2],
  baseline: "backbone",
  data: { trec6: sat.rows("trec6", names, sat.roberta { epochs:: 4, bfloat16:: true }) },
}
