import json

import pytest
import torch
from allennlp.models.archival import load_archive

from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.predictors.torch_network import answerer_of
from tests.running import allennlp_command, train


def config(encoder, decoder):
    return f"""(import 'allennlp_slu/recipe.libsonnet') + {{
      data:: 'home-assistant', encoder:: {json.dumps(encoder)}, epochs:: 1, calibrate:: false,
      decoder:: {decoder}, encoder_learning_rate:: 1e-9, decoder_learning_rate:: 1e-9,
      trainer+: {{callbacks+: [{{type: 'label_names'}}]}},
    }}"""


@pytest.mark.parametrize("decoder", ["'linear'", "'lclr'"])
def test_a_label_vector_starts_from_its_name(bert, decoder, tmp_path):
    train(config(bert, decoder), tmp_path / "run")
    archive = load_archive(tmp_path / "run")
    answerer = answerer_of(archive.model, archive.dataset_reader)
    ((_, _, scores),) = answerer.scored([answerer.prepare(Utterance("get weather"))])
    (index,) = answerer.pipeline.labels.indices_of(["get_weather"])
    vector = archive.model.interaction.decoders["intents"].label_vectors[index]
    expected = torch.nn.functional.normalize(torch.tensor(scores.summary), dim=0)
    torch.testing.assert_close(vector, expected, atol=1e-4, rtol=0)


def test_a_projected_basis_is_refused(bert, tmp_path):
    (tmp_path / "c.jsonnet").write_text(config(bert, "{type: 'lclr', basis_dim: 40}"))
    result = allennlp_command("train", tmp_path / "c.jsonnet", "-s", tmp_path / "run")
    assert result.code and "as wide as the backbone" in result.err
