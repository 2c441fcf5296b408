from allennlp_slu.models.joint_slu import JointSlu

__all__ = ["JointSlu"]
