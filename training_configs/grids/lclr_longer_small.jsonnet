// Whether the budget is what keeps a multi-intent host under its published scores: the quickest of
// them, as in `lclr_table1_small_mixatis` and for three times as long.
local data = "mixatis-gl_gin";
local linear = (import "lclr_table1_small_mixatis.jsonnet").data[data].linear;
{
  seeds: [1],
  baseline: "linear",
  data: { [data]: { linear: linear, longer: linear { epochs:: 3 * linear.epochs } } },
}
