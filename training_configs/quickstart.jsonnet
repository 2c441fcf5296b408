// SAT with DCFM over MiniLM, on the home assistant sample that ships with the package.
(import "slu.libsonnet") + {
  data:: "home-assistant",
  encoder:: "sentence-transformers/all-MiniLM-L6-v2",
  epochs:: 8,
  batch_size:: 16,
}
