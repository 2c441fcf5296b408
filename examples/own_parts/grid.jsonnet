// From this folder: allennlp-slu experiment grid.jsonnet -o runs/mine --include-package my_parts
local base = (import "allennlp_slu/recipe.libsonnet") + {
  data:: "home-assistant",
  syntax:: true,
  // Score the network itself, without abstention and the rules for commands.
  calibrate:: false,
  plain_decoding:: true,
};
{
  seeds: [1, 2, 3],
  baseline: "dcfm",
  data: {
    home: {
      dcfm: base,
      residual: base { fuser:: { type: "residual", start: 0.1 } },
      cosine: base { decoder:: "cosine" },
    },
  },
}
