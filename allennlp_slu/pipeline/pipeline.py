"""Everything in a model except its network. Training, archives and exports share it."""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from allennlp_slu.corpus.house import House
from allennlp_slu.corpus.templates import Templates
from allennlp_slu.corpus.utterance import Corpus, Utterance, synonyms_in
from allennlp_slu.errors import SluError
from allennlp_slu.frame import Frame
from allennlp_slu.lang.language import Language, language_of
from allennlp_slu.pipeline.calibration.calibration import Calibration
from allennlp_slu.pipeline.calibration.confidence import Confidence
from allennlp_slu.pipeline.clauses.items import Items
from allennlp_slu.pipeline.clauses.usage import ClauseUsage
from allennlp_slu.pipeline.decoding import Decoding
from allennlp_slu.pipeline.examples.examples import Examples
from allennlp_slu.pipeline.examples.left_out import LeftOut
from allennlp_slu.pipeline.network import Labels, Scores
from allennlp_slu.pipeline.ngrams.ngrams import Ngrams
from allennlp_slu.pipeline.parts import Parts, stored
from allennlp_slu.pipeline.preprocessor import Preprocessor
from allennlp_slu.pipeline.rasa_intents import RasaIntents
from allennlp_slu.pipeline.slots.usage import SlotUsage
from allennlp_slu.pipeline.stages.commands import make_commands
from allennlp_slu.pipeline.stages.continuation import continue_previous, share_values
from allennlp_slu.pipeline.stages.division import divide, doubt_fragments
from allennlp_slu.pipeline.stages.draft import Draft, Scorer, Situation, Stage
from allennlp_slu.pipeline.stages.expectation import follow_expectation
from allennlp_slu.pipeline.stages.intents import choose_intents
from allennlp_slu.pipeline.stages.legal_commands import follow_templates
from allennlp_slu.pipeline.stages.listed_values import follow_listed_values
from allennlp_slu.pipeline.stages.matching import divide_by_templates, match_template
from allennlp_slu.pipeline.stages.nearest_examples import name_examples
from allennlp_slu.pipeline.stages.requests import judge_requests
from allennlp_slu.pipeline.stages.scope import abstain, judge_scope
from allennlp_slu.pipeline.stages.slots import fill_slots
from allennlp_slu.pipeline.stages.values import (
    fill_quotation,
    group_items,
    reject_corrected,
    reject_excluded,
    reject_foreign,
)
from allennlp_slu.pipeline.templates.grammar import Grammar, templates_of
from allennlp_slu.pipeline.training_texts import TrainingTexts
from allennlp_slu.speech.hints import Steering
from allennlp_slu.speech.phrasebook import Phrasebook
from allennlp_slu.storage.whole_files import write_whole
from allennlp_slu.values.slot_type import Declared
from allennlp_slu.values.slot_types import SlotTypes
from allennlp_slu.values.synonyms import SlotValues

logger = logging.getLogger(__name__)

CALIBRATION = "calibration.npz"
# What turns a network's scores into a frame, in order. The first two groups read one request, and
# so run on the utterance and then on each of its parts.
MEANING: tuple[Stage, ...] = (
    choose_intents,
    judge_scope,
    fill_slots,
    follow_listed_values,
    follow_expectation,
)
VALUES: tuple[Stage, ...] = (
    fill_quotation,
    reject_excluded,
    reject_corrected,
    reject_foreign,
    group_items,
)
# Templates are matched once the intents are known. A match skips the rest of those two groups.
READING = (*MEANING[:2], match_template, *MEANING[2:], *VALUES)
REQUESTS: tuple[Stage, ...] = (
    divide_by_templates,
    divide,
    divide_by_templates,
    judge_requests,
    doubt_fragments,
    continue_previous,
    share_values,
    follow_templates,
)
STAGES = (*READING, name_examples, *REQUESTS, abstain, make_commands)
_PLAIN_STAGES = (*MEANING, group_items, name_examples, abstain, make_commands)


@dataclass(frozen=True)
class Pipeline(Parts):
    """Its preprocessor comes before a network, and its stages make a `Frame` of the scores."""

    preprocessor: Preprocessor = field(default_factory=Preprocessor)
    # An archive has them in its vocabulary, and an export in export.json.
    labels: Labels = field(default_factory=Labels)
    # Whether a frame lists the nearest training examples.
    shows_examples: bool = False

    slot_values: SlotValues = stored(
        "slot_values.json", SlotValues(), lambda data: SlotValues.fit(synonyms_in(data))
    )
    rasa_intents: RasaIntents = stored(
        "rasa_intents.json", RasaIntents(), lambda data: RasaIntents.fit(data.utterances)
    )
    training_texts: TrainingTexts = stored("training_texts.bin", TrainingTexts(), TrainingTexts.fit)
    slot_usage: SlotUsage = stored("slot_usage.json", SlotUsage(), SlotUsage.fit)
    phrasebook: Phrasebook = stored("phrasebook.json", Phrasebook(), Phrasebook.fit)
    # This is set before `fit`, since it may come from a types file.
    slot_types: SlotTypes = stored("slot_types.json", SlotTypes())
    stored_clause_usage: ClauseUsage | None = stored(
        "clause_usage.json", None, ClauseUsage.fit, ClauseUsage
    )
    items: Items = stored("items.json", Items(), Items.fit)
    decoding: Decoding = stored("decoding.json", Decoding(), Decoding.fit)
    templates: Templates | None = stored("templates.json", None, templates_of, Templates)
    # These need the network's scores, so a run fits them last.
    calibration: Calibration = stored(CALIBRATION, Calibration())
    confidence: Confidence = stored("confidence.json", Confidence())
    ngrams: Ngrams = stored("ngrams.npz", Ngrams())
    examples: Examples | None = stored("examples.npz", None, kind=Examples)
    left_out: LeftOut | None = stored("left_out.npz", None, kind=LeftOut)

    def fit(self, training: Corpus) -> Self:
        """Fits the parts that need no network. Language and types are those of its `slot_types`."""
        types = [Declared(slot, dict(spec)) for slot, spec in self.slot_types.specs.items()]
        fitted = super().fit(training._replace(language=self.slot_types.language, types=types))
        return replace(fitted, preprocessor=self.preprocessor.fit(training))

    def to_files(self) -> dict[str, bytes]:
        """The splitter is written last, so its presence shows that the other files are complete."""
        return super().to_files() | self.preprocessor.to_files()

    @classmethod
    def from_files(cls, files: Mapping[str, Path], **settings: Any) -> Self:
        preprocessor = settings.pop("preprocessor", None) or Preprocessor.from_files(files)
        return super().from_files(files, preprocessor=preprocessor, **settings)

    def to_disk(self, folder: Path) -> None:
        for name, content in self.to_files().items():
            write_whole(folder / name, content)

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
        """A file replaces the types of the slots that it names. An invalid type raises at once."""
        types = self.slot_types
        if file is not None:
            # Reading YAML needs a package that answering does not.
            from allennlp_slu.formats.types_file import slot_types_for

            labels, path = self.labels, os.fspath(file)
            types |= slot_types_for(labels.slots, path, (), types.language, labels.intents)
        types.by_slot.keys()
        return replace(self, slot_types=types)

    def required_by(self, intent: str | None) -> list[str]:
        """`required: true` means every intent that has the slot in the data."""
        return [
            slot
            for slot, intents in self.slot_types.required.items()
            if (
                self.slot_usage.suits(slot, [intent] if intent else [])
                if intents is True
                else intent in intents
            )
        ]

    def showing_examples(self, shows: bool) -> "Pipeline":
        if shows and self.examples is None:
            raise SluError(
                "This model holds no examples to show. One trained with --method examples does."
            )
        return replace(self, shows_examples=shows)

    def drafted(
        self,
        utterance: Utterance,
        scores: Scores,
        situation: Situation,
        scorer: Scorer | None = None,
    ) -> Draft:
        """Runs every stage. Blank text has no intent, whatever the scores are."""
        draft = Draft(
            utterance, scores if utterance.words else Scores(), situation, self.language, scorer
        )
        return self._through(_PLAIN_STAGES if self.decoding.plain else STAGES, draft)

    def skim(self, part: Draft) -> Draft:
        """A copy of a part with only its intents and scope. Skipping the slots saves time."""
        return self.read(replace(part, scores=part.scores._replace(word_vectors=None, slots=None)))

    def read(self, part: Draft) -> Draft:
        """Gives a part of an utterance its intents and its slots."""
        return self._through(READING, part)

    def read_as(self, source: Draft, words: range, guide: Draft | None = None) -> Draft:
        """The slots of some of a draft's words, under its own intents or those of a `guide`."""
        logits, guide = source.scores.slots, guide or source
        scores = source.scores._replace(slots=None if logits is None else logits[words])
        part = source.beside(source.of_words(words), scores)
        part.intents, part.ranking, part.scope = guide.intents, guide.ranking, guide.scope
        return self._through((fill_slots, *VALUES), part)

    def _through(self, stages: Sequence[Stage], draft: Draft) -> Draft:
        draft.scores = self.completed(draft.utterance, draft.scores)
        for stage in stages:
            if draft.match is None or stage not in READING:
                stage(draft, self)
        return draft

    def decode(self, utterance: Utterance, scores: Scores, threshold: float | None = None) -> Frame:
        """Decodes a row of data, which has no request options but its `expect`."""
        return self.drafted(utterance, scores, Situation(threshold)).frame()

    def completed(self, utterance: Utterance, scores: Scores) -> Scores:
        """A network's scores, with those of the examples."""
        if self.examples is None or scores.sentence_vector is None:
            return scores
        return self.examples.score(
            utterance.word_texts, scores, self.slot_usage.asked([utterance.expect])[0]
        )

    @property
    def language(self) -> Language:
        return language_of(self.slot_types.language)

    @property
    def house(self) -> House | None:
        return None if self.templates is None else self.templates.house

    @cached_property
    def grammar(self) -> Grammar | None:
        return None if self.templates is None else Grammar(self.templates)

    @cached_property
    def clause_usage(self) -> ClauseUsage:
        """An older model lacks this part, so it is rebuilt from any stored examples."""
        if self.stored_clause_usage is not None:
            return self.stored_clause_usage
        rows, names = self.examples.rows if self.examples else (), self.labels.intents
        own = (Utterance(r.text, tuple(names[n] for n in r.intents)) for r in rows if names)
        return ClauseUsage.of(own, self.language)

    @cached_property
    def plain_replies(self) -> dict[str, str | None]:
        """A cache of the intents that the model gives to the language's "yes" and "no"."""
        return {}

    @cached_property
    def steering(self) -> Steering:
        is_known = self.preprocessor.read_options.language or self.phrasebook.sentences
        return Steering(self.phrasebook, self.slot_types, self.language.code if is_known else None)


def is_calibrated(folder: Path) -> bool:
    """Whether the pipeline that is stored in this folder has been calibrated."""
    file = folder / CALIBRATION
    stored = Calibration.from_bytes(file.read_bytes()) if file.is_file() else Calibration()
    return stored.scope is not None or stored != Calibration()
