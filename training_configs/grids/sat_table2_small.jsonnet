// Table 2 for 2 cores, with CapuBERT. Train asr/*_pretraining_small.jsonnet first.
local sat = import "sat.libsonnet";
local names = ["backbone", "sat", "spokencse", "spokencse_sat", "phoneme_bert", "phoneme_bert_sat", "capubert"];
{
  seeds: [1, 2, 3],
  baseline: "backbone",
  data: { trec6: sat.rows("trec6", names, sat.small) },
}
