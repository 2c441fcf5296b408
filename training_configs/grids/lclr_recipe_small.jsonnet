// Which parts of the references' recipe matter to GL-GIN on MixATIS. Each row changes one.
local references = (import "lclr.libsonnet").hosts.gl_gin { epochs:: 5 };
{
  seeds: [1],
  baseline: "references",
  data: {
    mixatis: {
      references: references,
      like_lengths: references { shuffle:: false },
      // Unscaled attention suits only vectors of one size, so the two change together.
      small_vectors: references {
        embedding_deviation:: null,
        word_encoder+: { scale_after_softmax: false },
      },
      // AdamW, clipped gradients, and a rate that warms up and decays.
      our_schedule: references { our_schedule:: true, learning_rate:: 2e-3 },
      word_dropout: references { word_dropout:: 0.1 },
    },
  },
}
