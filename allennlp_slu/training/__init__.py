"""How a run fits, trains, calibrates and reports."""

from allennlp_slu.training.examples_trainer import ExamplesTrainer
from allennlp_slu.training.optimizer import FusedAdamW
from allennlp_slu.training.slot_swapping import SlotSwapping
from allennlp_slu.training.train_model import SluTrainModel
from allennlp_slu.training.trainer import SluTrainer

__all__ = ["ExamplesTrainer", "FusedAdamW", "SlotSwapping", "SluTrainModel", "SluTrainer"]
