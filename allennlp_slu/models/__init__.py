from allennlp_slu.models.joint_slu import JointSlu
from allennlp_slu.models.slu_examples import SluExamples
from allennlp_slu.models.slu_model import SluModel

__all__ = ["JointSlu", "SluExamples", "SluModel"]
