"""AllenNLP's own commands, extended. With a model that is not ours they behave as ever."""

from allennlp_slu.commands.in_allennlp import evaluate_and_predict, train
