"""What a model is asked to predict: each task's options, labels and loss."""

from allennlp_slu.modules.tasks.intent_counter import IntentCounter
from allennlp_slu.modules.tasks.intents import IntentTask
from allennlp_slu.modules.tasks.model_tasks import Tasks
from allennlp_slu.modules.tasks.slots import SlotTask

__all__ = ["IntentCounter", "IntentTask", "SlotTask", "Tasks"]
