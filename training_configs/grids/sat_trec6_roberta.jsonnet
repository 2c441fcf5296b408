// `sat_trec6` against its backbone, and with the clean text's parse, which is the paper's setting.
// In bfloat16, a run takes about half an hour on one core.
local sat = import "sat.libsonnet";
local names = ["backbone", "sat", "clean_parse_not_live"];
{
  seeds: [1, 2],
  baseline: "backbone",
  data: { trec6: sat.rows("trec6", names, sat.roberta { bfloat16:: true }) },
}
