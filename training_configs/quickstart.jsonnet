// The whole design, SAT with DCFM and LCLR over MiniLM, on the bundled home assistant sample.
(import "joint.libsonnet") + {
  data:: "home-assistant",
  encoder:: "sentence-transformers/all-MiniLM-L6-v2",
  calibrate:: true,
  plain_decoding:: false,
  epochs:: 15,
  batch_size:: 16,
}
