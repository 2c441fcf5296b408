from allennlp_slu.metrics.frame_metric import FrameMetric

__all__ = ["FrameMetric"]
