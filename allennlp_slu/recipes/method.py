"""Chooses between the examples and fine-tuning. docs/results.md has the dev scores behind it."""

from typing import NamedTuple

from allennlp_slu.errors import SluError
from allennlp_slu.pipeline.examples.limits import check_size, excess
from allennlp_slu.pipeline.examples.sentence_encoders import sentence_recipe, unsupported_part
from allennlp_slu.recipes.settings import Profile

AUTO, EXAMPLES, FINE_TUNE = METHODS = "auto", "examples", "fine-tune"
# With intents, the rows are spread over more kinds of sentence, and fine-tuning needs more of them.
MOST_ROWS_WITH_SLOTS, MOST_ROWS_WITH_BOTH = 500, 1000
MOST_ROWS_AN_INTENT = 50


class Wishes(NamedTuple):
    """The options of `train` and `init` that shape the model."""

    method: str = AUTO
    encoder: str | None = None
    epochs: int | None = None
    language: str | None = None
    contrastive_steps: int | None = None
    slot_types: str | None = None

    def check(self) -> None:
        if self.method not in METHODS:
            raise SluError(f"--method is one of {', '.join(METHODS)}, and not {self.method!r}.")
        for flag, count in (
            ("--epochs", self.epochs),
            ("--contrastive-steps", self.contrastive_steps),
        ):
            if count is not None and (type(count) is not int or count < 1):
                raise SluError(f"{flag} must be at least 1, and a whole number, not {count!r}.")
        if self.epochs and (self.method == EXAMPLES or self.contrastive_steps):
            raise SluError("--epochs is for fine-tuning. Learning from examples has no epochs.")
        if self.contrastive_steps and self.method == FINE_TUNE:
            raise SluError("--contrastive-steps is for --method examples.")


class Choice(NamedTuple):
    from_examples: bool
    # Why, if the user did not say.
    reason: str | None = None


def choose_method(wishes: Wishes, profile: Profile, encoder: str) -> Choice:
    if wishes.method == EXAMPLES or wishes.contrastive_steps:
        check_size(*profile.size)
        return Choice(True)
    if wishes.method == FINE_TUNE or wishes.epochs:
        return Choice(False)
    if (too_much := excess(*profile.size)) is not None:
        return Choice(False, too_much)
    if part := unsupported_part(encoder):
        return Choice(False, f"learning from examples cannot run {part} of this encoder")
    if sentence_recipe(encoder) is None:
        return Choice(False, "the encoder was not trained to embed sentences")
    if profile.has_templates:
        return Choice(True, "it also learns from more of the templates' sentences")
    most = MOST_ROWS_WITH_BOTH if profile.intents else MOST_ROWS_WITH_SLOTS
    if profile.slots and profile.distinct_rows > most:
        return Choice(
            False,
            f"it finds slots better past {most:,} utterances, and there are "
            f"{profile.distinct_rows:,}",
        )
    if not profile.intents:
        return Choice(True, f"it is as good for slots up to {MOST_ROWS_WITH_SLOTS} utterances")
    typical = f"a typical utterance's intent has {profile.rows_an_intent:,}"
    if profile.rows_an_intent > MOST_ROWS_AN_INTENT:
        return Choice(
            False, f"it gains past {MOST_ROWS_AN_INTENT} examples an intent, and {typical}"
        )
    return Choice(True, f"it suits up to {MOST_ROWS_AN_INTENT} examples an intent, and {typical}")
