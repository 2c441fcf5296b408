"""All of a model but its network. Training, archives and exports share it."""

import logging
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy
from numpy.typing import NDArray

from allennlp_slu.corpus.read_options import ReadOptions
from allennlp_slu.corpus.tags import in_whole_words
from allennlp_slu.corpus.tokenizing import Limits, fit_splitter, transcript_of, with_words
from allennlp_slu.corpus.utterance import Corpus, Utterance, synonyms_in
from allennlp_slu.errors import Refusal, SluError
from allennlp_slu.pipeline.calibration.calibration import Calibration
from allennlp_slu.pipeline.examples.examples import Examples
from allennlp_slu.pipeline.examples.left_out import LeftOut
from allennlp_slu.pipeline.expected_intents import as_expected
from allennlp_slu.pipeline.frame import Frame, Intent, NearExample, at_threshold
from allennlp_slu.pipeline.hearing.steering import Steering
from allennlp_slu.pipeline.intents import decode_intents
from allennlp_slu.pipeline.network import Labels, Scores
from allennlp_slu.pipeline.ngrams.ngrams import Ngrams
from allennlp_slu.pipeline.rasa_intents import RasaIntents
from allennlp_slu.pipeline.slots.filling import SlotFiller
from allennlp_slu.pipeline.slots.usage import SlotUsage
from allennlp_slu.pipeline.tag_chain import Floats
from allennlp_slu.pipeline.training_texts import TrainingTexts
from allennlp_slu.speech.phrasebook import Phrasebook
from allennlp_slu.storage.whole_files import write_whole
from allennlp_slu.syntax.alignment import carried_over
from allennlp_slu.syntax.masks import MaskRule
from allennlp_slu.syntax.spacy_heads import SpacyHeads
from allennlp_slu.syntax.words import Splitter
from allennlp_slu.values.slot_types import SlotTypes, language_code
from allennlp_slu.values.synonyms import SlotValues

logger = logging.getLogger(__name__)

# Every fitted pipeline has this file.
SPLITTER = "splitter.json"
CALIBRATION = "calibration.npz"
# From this scope on, an utterance is what it seems, whatever was asked.
_FAMILIAR = 0.85


class Parser(Protocol):
    def parse(self, sentences: Sequence[Sequence[str]]) -> list[list[int]]: ...


class _Storage(NamedTuple):
    file: str
    kind: Any
    fit: Callable[[Corpus], Any] | None


def stored(
    file: str, default: Any, fit: Callable[[Corpus], Any] | None = None, kind: Any = None
) -> Any:
    """Declares a part that is kept in `file`, by its `to_bytes` and its class's `from_bytes`.

    `fit` makes it from the training data. A model that was stored without it gets the `default`.
    """
    storage = _Storage(file, kind or type(default), fit)
    return field(default_factory=lambda: default, metadata={"storage": storage})


@dataclass(frozen=True)
class Pipeline:
    """Prepares an utterance for a network, and decodes the network's scores into a `Frame`."""

    # An archive has these in its config and vocabulary, and an export in export.json.
    limits: Limits = field(default_factory=Limits)
    mask_rule: MaskRule | None = None
    parse_transcript: bool = False
    read_options: ReadOptions = field(default_factory=ReadOptions)
    labels: Labels = field(default_factory=Labels)
    # Whether a frame names the examples that it rests on.
    shows_examples: bool = False

    # In an archive this is the reader's `DependencyParser`, which stores itself.
    parser: Parser | None = stored("parser.zip", None, kind=SpacyHeads)
    splitter: Splitter = stored(SPLITTER, Splitter(), lambda data: fit_splitter(data.utterances))
    slot_values: SlotValues = stored(
        "slot_values.json", SlotValues(), lambda data: SlotValues.fit(synonyms_in(data))
    )
    rasa_intents: RasaIntents = stored(
        "rasa_intents.json", RasaIntents(), lambda data: RasaIntents.fit(data.utterances)
    )
    training_texts: TrainingTexts = stored("training_texts.bin", TrainingTexts(), TrainingTexts.fit)
    slot_usage: SlotUsage = stored("slot_usage.json", SlotUsage(), SlotUsage.fit)
    phrasebook: Phrasebook = stored("phrasebook.json", Phrasebook(), Phrasebook.fit)
    # The reader fits it, since its config names the file.
    slot_types: SlotTypes = stored("slot_types.json", SlotTypes())
    # These need the network's scores, so a run fits them last.
    calibration: Calibration = stored(CALIBRATION, Calibration())
    ngrams: Ngrams = stored("ngrams.npz", Ngrams())
    examples: Examples | None = stored("examples.npz", None, kind=Examples)
    left_out: LeftOut | None = stored("left_out.npz", None, kind=LeftOut)

    @classmethod
    def _parts(cls) -> dict[str, _Storage]:
        return {each.name: each.metadata["storage"] for each in fields(cls) if each.metadata}

    def fit(self, training: Corpus) -> "Pipeline":
        parts = self._parts().items()
        return replace(self, **{name: part.fit(training) for name, part in parts if part.fit})

    def to_disk(self, folder: Path) -> None:
        # Each part follows those that it needs, and the splitter shows that all are there.
        for name, part in reversed(self._parts().items()):
            if isinstance(value := getattr(self, name), part.kind):
                write_whole(folder / part.file, value.to_bytes())

    @classmethod
    def from_disk(cls, folder: Path | None, **settings: Any) -> "Pipeline":
        files = [] if folder is None else [folder / part.file for part in cls._parts().values()]
        return cls.from_files({each.name: each for each in files if each.is_file()}, **settings)

    @classmethod
    def from_files(cls, files: Mapping[str, Path], **settings: Any) -> "Pipeline":
        """`files` are by the names that `to_disk` gave them."""
        found = {
            name: part.kind.from_bytes(files[part.file].read_bytes())
            for name, part in cls._parts().items()
            if part.file in files
        }
        return cls(**found | settings)

    def settings(self) -> dict[str, Any]:
        """As JSON, what `to_disk` leaves out."""
        return {
            "limits": asdict(self.limits),
            "mask": None if self.mask_rule is None else asdict(self.mask_rule),
            "read_options": asdict(self.read_options),
            **asdict(self.labels),
        }

    @staticmethod
    def read_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
        return {
            "limits": Limits(**settings["limits"]),
            "mask_rule": None if settings["mask"] is None else MaskRule(**settings["mask"]),
            "read_options": ReadOptions(**settings["read_options"]),
            "labels": Labels(settings["intents"], settings["tags"], settings["multi"]),
        }

    def with_limits(self, limits: Mapping[str, int]) -> "Pipeline":
        return replace(self, limits=replace(self.limits, **limits))

    def with_threshold(self, threshold: float | None) -> "Pipeline":
        if threshold is None:
            return self
        if not 0 <= threshold <= 1:
            raise SluError(f"The threshold must be between 0 and 1, not {threshold}.")
        if threshold and self.calibration.scope is None:
            logger.warning(
                "This model was trained without `calibration`. It has no scope score, so it never "
                "abstains, at any threshold."
            )
        return replace(self, calibration=replace(self.calibration, threshold=threshold))

    def with_slot_types(self, file: str | os.PathLike[str] | None) -> "Pipeline":
        """A file replaces the stored types. Either way, types that cannot be used fail now."""
        if file is None:
            self.slot_types.by_slot.keys()
            return self
        # Reading YAML needs a package that answering does not.
        from allennlp_slu.corpus.types_file import slot_types_for

        types = slot_types_for(self.labels.slots, os.fspath(file), (), self.slot_types.language)
        return replace(self, slot_types=types)

    def showing_examples(self, shows: bool) -> "Pipeline":
        if shows and self.examples is None:
            raise SluError(
                "This model holds no examples to show. One trained with --method examples does."
            )
        return replace(self, shows_examples=shows)

    def prepare(self, utterance: Utterance) -> Utterance:
        """Gives the utterance its words, or refuses it. What passes can be parsed."""
        utterance = with_words(utterance, self.splitter, self.limits)
        if self._lacks_heads(utterance):
            if self.parser is None:
                raise Refusal(
                    "the mask needs a parse. Give `heads`, or give the reader a `parser`."
                )
            self._words_to_parse(utterance)
        return utterance

    def _lacks_heads(self, utterance: Utterance) -> bool:
        needed = self.mask_rule is not None and self.mask_rule.needs_heads
        return needed and utterance.heads is None and bool(utterance.words)

    def _words_to_parse(self, utterance: Utterance) -> list[str]:
        if self.parse_transcript:
            utterance = transcript_of(utterance, self.splitter, self.limits)
        return utterance.word_texts

    def with_heads(self, prepared: Sequence[Utterance]) -> list[Utterance]:
        """Parses, together, those that need it."""
        parsed = list(prepared)
        unparsed = {
            i: self._words_to_parse(u) for i, u in enumerate(parsed) if self._lacks_heads(u)
        }
        sentences = [words for words in unparsed.values() if words]  # A transcript may be blank.
        parses = iter(self.parser.parse(sentences) if sentences and self.parser else ())
        for index, words in unparsed.items():
            heads = next(parses) if words else []
            if self.parse_transcript:
                heads = carried_over(words, heads, parsed[index].word_texts)
            parsed[index] = replace(parsed[index], heads=tuple(heads))
        return parsed

    def mask_of(self, parsed: Utterance) -> NDArray[numpy.bool_] | None:
        """Blank text holds its place with one word."""
        if self.mask_rule is None:
            return None
        return self.mask_rule.build(len(parsed.words or ()) or 1, parsed.heads or (0,))

    def decode(self, utterance: Utterance, scores: Scores, threshold: float | None = None) -> Frame:
        """Blank text has no intent, whatever the scores are."""
        words, calibration = utterance.word_texts, self.calibration
        scores = self.completed(utterance, scores) if words else Scores()
        logits = self.intent_logits(words, scores)
        intents, ranking = self._intents(logits, scores)
        scope = None if calibration.scope is None else 0.0
        chosen = self.labels.indices_of(intent.name for intent in intents)
        if calibration.scope is not None and words:
            scope = calibration.scope.of(scores, chosen, words)
        names = [intent.name for intent in intents]
        tags, slots, replied = self._filler.fill(utterance, scores, names, (scope or 0) > _FAMILIAR)
        if utterance.expect is not None and words:
            hosts = {each for slot in replied for each in self.slot_usage.intents.get(slot, ())}
            logits, raised = as_expected(
                logits, scope, utterance.expect, self.labels, hosts if replied else None
            )
            # To most encoders all emoji are one unknown word, which no question should make a "no".
            is_worded = replied or any(map(str.isalnum, utterance.text))
            scope = raised if is_worded or raised is None or scope is None else min(scope, raised)
            intents, ranking = self._intents(logits, scores)
            if utterance.expect.only:
                intents, ranking = (
                    [i for i in each if i.name in utterance.expect.intents]
                    for each in (intents, ranking)
                )
            chosen = self.labels.indices_of(intent.name for intent in intents)
        words, tags = in_whole_words(utterance, tags) if self.splitter.cuts else (words, tags)
        frame = Frame(utterance.text, words, tags, intents, ranking, slots, scope, utterance.id)
        if self.shows_examples:
            frame = replace(frame, examples=self._nearest(scores, chosen))
        return at_threshold(frame, calibration.threshold if threshold is None else threshold)

    def completed(self, utterance: Utterance, scores: Scores) -> Scores:
        """A network's scores, with those of the examples."""
        if self.examples is None or scores.sentence_vector is None:
            return scores
        return self.examples.score(
            utterance.word_texts, scores, self.slot_usage.asked([utterance.expect])[0]
        )

    def intent_logits(self, words: Sequence[str], completed: Scores) -> Floats | None:
        """Blended with the n-grams' scores, and calibrated."""
        logits = self.ngrams.blended(words, completed).intents
        return None if logits is None else logits / self.calibration.intent_temperature

    def _nearest(self, scores: Scores, chosen: Sequence[int]) -> list[NearExample]:
        if self.examples is None or scores.similarities is None:
            return []
        return self.examples.nearest(scores.similarities, chosen, self.labels.intents)

    def _intents(self, logits: Floats | None, scores: Scores) -> tuple[list[Intent], list[Intent]]:
        if logits is None:
            return [], []
        count = None if scores.intent_count is None else int(scores.intent_count.argmax()) + 1
        return decode_intents(logits, self.labels.intents, self.labels.multi, count)

    @cached_property
    def steering(self) -> Steering:
        language = language_code(self.read_options.language or self.slot_types.language)
        is_known = self.read_options.language or self.phrasebook.sentences
        return Steering(
            self.phrasebook, self.slot_types, language.partition("-")[0] if is_known else None
        )

    @cached_property
    def _filler(self) -> SlotFiller:
        temperature = self.calibration.slot_temperature
        return SlotFiller(
            self.labels, temperature, self.slot_types, self.slot_usage, self.slot_values
        )
