// Table 6 for 2 cores. BERT-SIM's row would be the backbone's.
local sat = import "sat.libsonnet";
local names = ["backbone", "sat", "sg_net", "syntax_bert", "k_san"];
{
  seeds: [1, 2, 3],
  baseline: "backbone",
  data: { trec6: sat.rows("trec6", names, sat.small) },
}
