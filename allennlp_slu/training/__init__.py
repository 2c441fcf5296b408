"""How a run fits, trains, calibrates and reports."""

from allennlp_slu.training.optimizer import FusedAdamW
from allennlp_slu.training.slot_swapping import SlotSwapping
from allennlp_slu.training.train_model import SluTrainModel
from allennlp_slu.training.trainer import SluTrainer

__all__ = ["FusedAdamW", "SlotSwapping", "SluTrainModel", "SluTrainer"]
