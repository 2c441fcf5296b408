from collections.abc import Sequence
from typing import Any

from allennlp.common import JsonDict
from allennlp.data import Instance
from allennlp.predictors import Predictor

from allennlp_slu.corpus.requests import request_from_line, utterance_from_request
from allennlp_slu.corpus.utterance import Utterance
from allennlp_slu.errors import Refusal
from allennlp_slu.frames.frame import Frame
from allennlp_slu.loading import ModelCard


class _UnreadableLine(dict[str, Any]):
    """Stands in for a line that is not JSON, so that its error comes out in its place."""


@Predictor.register("slu")
class SluPredictor(Predictor):
    """Answers plain text or JSON. What it cannot handle gets `{"error": ...}` in its place."""

    def card(self) -> ModelCard:
        model = self._model
        return ModelCard(
            intents=frozenset(model.intents.labels if model.intents else ()),
            has_slots=model.slots is not None,
            threshold=model.frame_decoder.calibration.threshold,
            options=self._dataset_reader.options,
        )

    def set_threshold(self, threshold: float) -> None:
        self._model.set_threshold(threshold)

    def answer(self, inputs: Sequence[object]) -> list[Frame | Refusal]:
        prepared = [self._prepare(request) for request in inputs]
        accepted = [each for each in prepared if isinstance(each, Utterance)]
        frames = iter(self.frames(self._dataset_reader.make_instances(accepted)))
        return [each if isinstance(each, Refusal) else next(frames) for each in prepared]

    def _prepare(self, request: object) -> Utterance | Refusal:
        if isinstance(request, _UnreadableLine):
            return Refusal(request["error"])
        try:
            utterance = utterance_from_request(request)
        except Refusal as refusal:
            return refusal
        try:
            return self._dataset_reader.prepare(utterance)
        except Refusal as refusal:
            return Refusal(str(refusal), utterance.id)

    def frames(self, instances: list[Instance]) -> list[Frame]:
        if not instances:
            return []
        for instance in instances:
            self._dataset_reader.apply_token_indexers(instance)
        return [output["frames"] for output in self._model.forward_on_instances(instances)]

    def load_line(self, line: str) -> JsonDict:
        try:
            return request_from_line(line.rstrip("\r\n"))
        except Refusal as refusal:
            return _UnreadableLine(refusal.to_json())

    def predict(self, text: str) -> JsonDict:
        return self.predict_json({"text": text})

    def predict_json(self, inputs: JsonDict) -> JsonDict:
        return self.predict_batch_json([inputs])[0]

    def predict_batch_json(self, inputs: list[JsonDict]) -> list[JsonDict]:
        return [answer.to_json() for answer in self.answer(inputs)]

    def predict_instance(self, instance: Instance) -> JsonDict:
        return self.predict_batch_instance([instance])[0]

    def predict_batch_instance(self, instances: list[Instance]) -> list[JsonDict]:
        return [frame.to_json() for frame in self.frames(instances)]

    def _json_to_instance(self, json_dict: JsonDict) -> Instance:
        return self._dataset_reader.text_to_instance(json_dict)
