from allennlp_slu.modules.interactions.independent import Independent
from allennlp_slu.modules.interactions.interaction import Interaction, InteractionOutput, Stage

__all__ = ["Independent", "Interaction", "InteractionOutput", "Stage"]
