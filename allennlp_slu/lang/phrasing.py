"""How a language joins requests, takes them back and reports things. It is in `phrasing.toml`."""

import functools
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from allennlp_slu.lang.verb_forms import VerbForms, forms_in

_NEVER = re.compile("(?!)")
_MACRO = re.compile(r"{([a-z_]+)}")
Words = frozenset[str]


@dataclass(frozen=True, eq=False)
class Phrasing:
    """A pattern sees lower-case words and marks, with contractions written out and spaces between.

    It matches whole words. `{name}` in it stands for the entry of that name in `[parts]`, and
    `{verbs}` for any of the language's verbs. Under `verb_forms`, it sees their plain forms.
    """

    # `contractions` maps a contraction without its apostrophe to its words. `endings` maps what
    # follows an apostrophe to a word.
    contractions: Mapping[str, str] = field(default_factory=dict)
    endings: Mapping[str, str] = field(default_factory=dict)
    # Maps an elided word to its full form: "n" to "ne", for "n'allume".
    elisions: Mapping[str, str] = field(default_factory=dict)
    verb_forms: VerbForms = field(default_factory=VerbForms)
    # Whether a verb or its particle may close a clause: "das Licht und den Ofen einschalten".
    verb_last: bool = False
    # `irregular` maps a verb's form to its plain form. `inflections` pairs each regular ending with
    # the plain ending that it replaces.
    irregular: Mapping[str, str] = field(default_factory=dict)
    inflections: Sequence[Sequence[str]] = ()
    past_endings: tuple[str, ...] = ()
    past_prefix: str = ""
    # The plainest yes and no.
    yes: str = ""
    no: str = ""

    # Words that answer a question by themselves.
    replies: Words = frozenset()
    # Replies that a negation may follow, as in "absolutely not".
    emphatic: Words = frozenset()
    # Words that add no request of their own: "help me, my card is lost".
    pleading: Words = frozenset()
    # Words that stand for a value that was named before.
    pronouns: Words = frozenset()
    # Those of them that may also stand before a noun, as in "that lamp".
    demonstratives: Words = frozenset()
    # Words that may end a request and change it, as in "the fan off".
    particles: Words = frozenset()
    # The prepositions that lead to a place.
    places: Words = frozenset()
    # `closing` are common words that can still end a clause. `trailing` words may follow its end.
    closing: Words = frozenset()
    trailing: Words = frozenset()
    # Words at the end of a message that are no part of it.
    sign_off: Words = frozenset()
    # Verbs that count as nouns before a particle: "the rate on my savings". Under `verb_forms`, the
    # forms that are nouns after an article: "la reserva".
    nouns: Words = frozenset()
    subjects: Words = frozenset()
    speakers: Words = frozenset()
    # Words that mark a request as a contrast to the refusal before it, such as "instead".
    contrasting: Words = frozenset()
    # Every refusal, negation and doubt has one of these.
    refusing: Words = frozenset()
    # Verbs whose refusal only leaves a value out, as in "don't add onions".
    including: Words = frozenset()
    # Words that can follow a retraction without making a new request, as in "no wait, leave it".
    nothing: Words = frozenset()
    # Words that may follow a verb where a request begins with no joining word.
    after_a_verb: Words = frozenset()
    # Words that, beside values, make no request of their own: "and the hall too".
    continuing: Words = frozenset()

    # A `joiner` may stand between two requests. A `conjunction` is one that signals a second
    # request.
    joiner: re.Pattern[str] = _NEVER
    conjunction: re.Pattern[str] = _NEVER
    # A `strong_joiner` ends a quoted text, a `retraction` takes back what went before, and an
    # `addition` such as "also" cancels a retraction.
    strong_joiner: re.Pattern[str] = _NEVER
    retraction: re.Pattern[str] = _NEVER
    addition: re.Pattern[str] = _NEVER
    # Retractions that have no other meaning, such as "no wait".
    second_thoughts: re.Pattern[str] = _NEVER
    # A `sequence` almost always starts a second request. No request ends after `unfinished` words.
    sequence: re.Pattern[str] = _NEVER
    unfinished: re.Pattern[str] = _NEVER
    # A joiner that gives a reason.
    reason: re.Pattern[str] = _NEVER
    # What may begin a second request with no joiner, if a verb follows.
    opener: re.Pattern[str] = _NEVER
    # A `fresh_start` begins a request even with no verb after it. `no_particle` matches a particle
    # that is being used as a preposition or an article.
    fresh_start: re.Pattern[str] = _NEVER
    no_particle: re.Pattern[str] = _NEVER
    # Under `verb_last`, the start of a clause that has a verb of its own.
    main_clause: re.Pattern[str] = _NEVER
    # An `opposing` joiner contrasts two things, and a `replacing` one replaces a negated value.
    opposing: re.Pattern[str] = _NEVER
    replacing: re.Pattern[str] = _NEVER
    # Words with no content that may open a clause.
    lead_in: re.Pattern[str] = _NEVER
    # The words that say that something is not wanted, up to the verb or the thing.
    refusal: re.Pattern[str] = _NEVER
    # A refusal of what was just asked for, as in "forget the pizza".
    dropping: re.Pattern[str] = _NEVER
    # A refusal that is said after the thing.
    late_refusal: re.Pattern[str] = _NEVER
    # A negation that refuses its clause wherever it stands: "schalte das Licht nicht ein".
    inner_refusal: re.Pattern[str] = _NEVER
    # A stretch in which such a negation only states something: "die Karte funktioniert nicht".
    stating: re.Pattern[str] = _NEVER
    # The start of a refusal that is about the thing before it: "la luz, no la enciendas".
    resuming: re.Pattern[str] = _NEVER
    # An `idiom` is a negation that refuses nothing ("don't forget"). `unsure` is neither yes nor
    # no.
    idiom: re.Pattern[str] = _NEVER
    unsure: re.Pattern[str] = _NEVER
    negation: re.Pattern[str] = _NEVER
    # An `assent` is a negation that means yes. A `condition` sets a condition or a delay.
    assent: re.Pattern[str] = _NEVER
    condition: re.Pattern[str] = _NEVER
    # What ties a request to another time, where no slot of its own can hold one.
    deferral: re.Pattern[str] = _NEVER
    # Between two values of one slot, these words replace the first: "the front no the back".
    repair: re.Pattern[str] = _NEVER
    # After this, a negation belongs to a clause inside the request.
    subordinator: re.Pattern[str] = _NEVER
    # After this come words that are to be noted or passed on, and not carried out.
    quotation: re.Pattern[str] = _NEVER
    question: re.Pattern[str] = _NEVER
    # What shows that a statement asks for something.
    asking: re.Pattern[str] = _NEVER
    # An `exclusion` excludes the value after it, with `before_a_value` allowed between them. A
    # `late_exclusion` follows its value.
    exclusion: re.Pattern[str] = _NEVER
    before_a_value: re.Pattern[str] = _NEVER
    late_exclusion: re.Pattern[str] = _NEVER
    # A negated exclusion, which excludes nothing: "I can't sleep without it".
    needed: re.Pattern[str] = _NEVER
    # `listing` words extend an exclusion to the next value. Only `alternative` words extend a
    # "not".
    listing: re.Pattern[str] = _NEVER
    alternative: re.Pattern[str] = _NEVER
    # `undoing` verbs always undo an action, and `removing` verbs may. Either is allowed for an
    # intent whose examples have one of them, or often have an `ending` verb such as "turn off".
    undoing: re.Pattern[str] = _NEVER
    removing: re.Pattern[str] = _NEVER
    ending: re.Pattern[str] = _NEVER
    # Phrases that ask for money and do not send it: "ask Pete for", "owes me".
    claiming: re.Pattern[str] = _NEVER
    # `shifting` words raise or lower an amount. A `target` stands before the amount to reach.
    shifting: re.Pattern[str] = _NEVER
    target: re.Pattern[str] = _NEVER
    # By form, the starts of clauses that ask for nothing. Each has a group `verb`. A group `name`
    # must not match a common word, nor `subject` a verb. After a group `plan`, the verb may be in
    # its plain form. A group `object` must have an amount, and follow a past tense or a `plan`.
    reports: Mapping[str, re.Pattern[str]] = field(default_factory=dict)

    def stems(self, word: str) -> set[str]:
        """The plain verbs of which the word may be another form."""
        stems = {self.irregular[word]} if word in self.irregular else set()
        for ending, plain in self.inflections:
            if word.endswith(ending) and len(stem := word.removesuffix(ending)) > 1:
                stems |= {stem + plain, stem[:-1] if stem[-1] == stem[-2] else stem + plain}
        if self.past_prefix and word.startswith(self.past_prefix):
            stems |= {stem.removeprefix(self.past_prefix) for stem in stems}
        return stems


@functools.cache
def phrasing_in(file: Path, verbs: Words) -> Phrasing:
    if not file.is_file():
        return Phrasing()
    entries = tomllib.loads(file.read_text("utf-8"))
    parts = {"verbs": sorted(verbs), **entries.pop("parts", {})}

    def filled(pattern: str | list[str]) -> str:
        text = pattern if isinstance(pattern, str) else "|".join(pattern)
        return _MACRO.sub(lambda match: f"(?:{filled(parts[match[1]])})", text)

    def compiled(pattern: str | list[str]) -> re.Pattern[str]:
        return re.compile(rf"(?<!\S)(?:{filled(pattern)})(?!\S)")

    entries |= {name: frozenset(words.split()) for name, words in entries.pop("words").items()}
    entries |= {name: compiled(each) for name, each in entries.pop("patterns").items()}
    entries["reports"] = {name: compiled(each) for name, each in entries.get("reports", {}).items()}
    entries["irregular"] = forms_in(entries.get("irregular", ""))
    entries["past_endings"] = tuple(entries.get("past_endings", ()))
    if "verb_forms" in entries:
        entries["verb_forms"] = VerbForms.of(entries["verb_forms"], verbs)
    return Phrasing(**entries)
