// LCLR where it is likeliest to help: on little data, over a frozen encoder, and with rare labels
// whose names mean something. The model is the recipe's, with no abstention.
local chances = import "chances.libsonnet";
local recipe = (import "../../allennlp_slu/recipe.libsonnet") + { calibrate:: false };
local pair(config) = { linear: config { decoder:: "linear" }, lclr: config { decoder:: "lclr" } };
local rare = pair(recipe + chances.little(500) + { data:: "trec50" });
{
  seeds: [1, 2, 3],
  baseline: "linear",
  data: {
    "atis-300_rows": pair(recipe + chances.little(300) + { data:: "atis", slots:: true }),
    "snips-frozen": pair(
      recipe + chances.little(1000) + chances.frozen + { data:: "snips", slots:: true, epochs:: 5 }
    ),
    "trec50-500_rows": rare {
      linear_names: rare.linear + chances.names,
      lclr_names: rare.lclr + chances.names,
    },
  },
}
