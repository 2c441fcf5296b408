from allennlp_slu.predictors.slu_predictor import SluPredictor

__all__ = ["SluPredictor"]
