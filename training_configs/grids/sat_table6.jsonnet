// The SAT paper's Table 6: other ways of using a parse. CapuBERT needs its pre-training.
local sat = import "sat.libsonnet";
local names = ["backbone", "sat", "sg_net", "syntax_bert", "k_san", "bert_sim", "capubert"];
{
  seeds: [1, 2, 3, 4, 5],
  baseline: "backbone",
  // On a single utterance, BERT-SIM is the backbone.
  repeats: ["bert_sim"],
  data: { [data]: sat.rows(data, names, sat.roberta) for data in ["trec6", "trec50", "atis"] },
}
