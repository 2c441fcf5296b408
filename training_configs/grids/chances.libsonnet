// The settings in which a method has the best chance to help, to add to any config over MiniLM.
{
  // The first `rows` of the training data, and all of the dev and test data.
  little(rows):: {
    local config = self,
    epochs:: 8,
    batch_size:: 16,
    dataset_reader+: { max_instances: rows },
    validation_dataset_reader: config.dataset_reader { max_instances: null },
  },
  // Only what lies above the encoder learns.
  frozen:: { trainer+: { no_grad: ["\\.transformer\\."] } },
  names:: { trainer+: { callbacks+: [{ type: "label_names" }] } },
}
