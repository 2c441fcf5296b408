// For grids/sat_table2_small.jsonnet: minutes on one core.
(import "capubert_pretraining.jsonnet") + (import "../grids/sat.libsonnet").small + { epochs:: 2 }
