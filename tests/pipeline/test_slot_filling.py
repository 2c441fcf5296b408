"""Types and `expect`, around a network whose every opinion the test gives."""

import re
from dataclasses import replace

import numpy
import pytest

from allennlp_slu.corpus.utterance import Corpus
from allennlp_slu.errors import Refusal
from allennlp_slu.formats.parsing.markup import inline_chunks, joined
from allennlp_slu.formats.parsing.notices import Notices
from allennlp_slu.pipeline.answerer import Answerer
from allennlp_slu.pipeline.calibration.calibration import Calibration
from allennlp_slu.pipeline.calibration.scope import ExampleScope
from allennlp_slu.pipeline.network import Labels, Scores
from allennlp_slu.pipeline.pipeline import Pipeline
from allennlp_slu.pipeline.slots.usage import SlotUsage, word_hash
from allennlp_slu.serving.rasa import frame_result
from allennlp_slu.values.slot_types import SlotTypes

TRAINING = {
    "book": "a table for [four](size) on [friday](day) at [seven](time) under [Okafor](name)",
    "order": "send the [lasagne](dish) over",
    "affirm": "yes",
    "person": "operator",
}
# As a model that has seen only values of one word, it has no `I-size`.
TAGS = [
    "O",
    "B-size",
    *(f"{edge}-{name}" for name in ("day", "time", "name", "dish") for edge in "BI"),
]
TYPES = {
    name: {"type": kind, "once": True}
    for name, kind in [("size", "number"), ("day", "date"), ("time", "time")]
}
TYPES["dish"] = {"type": "list", "values": ["lasagne", "pad thai", "pizza", "madeleine"]}


def marked(text):
    return joined(inline_chunks(text, None, Notices()), None)


class Network:
    """It is 98% sure of the marked tags, and of the intent."""

    def __init__(self, slots, intent, familiarity):
        self.slots, self.intent, self.familiarity = slots, intent, familiarity

    def check(self, utterance):
        pass

    def batches(self, utterances):
        return [[index] for index in range(len(utterances))]

    def score(self, batches):
        for (row,) in batches:
            logits = numpy.zeros((len(row.words), len(TAGS)))
            for scores, word in zip(logits, row.words, strict=True):
                slot = next((s for s in self.slots if s.start <= word.start < s.end), None)
                tag = slot and f"{'B' if word.start == slot.start else 'I'}-{slot.name}"
                scores[TAGS.index(tag or "O")] = 6
            intents = 4.0 * numpy.array([[name == self.intent for name in TRAINING]])
            yield [Scores(intents, logits, familiarity=self.familiarity)]


ROWS = [
    replace(marked(text), intents=(name,), slots=marked(text).slots or ())
    for name, text in TRAINING.items()
]
PIPELINE = Pipeline(
    labels=Labels([*TRAINING], TAGS),
    calibration=Calibration(scope=ExampleScope(midpoint=-0.5), threshold=0.5),
    slot_types=SlotTypes(TYPES),
).fit(Corpus(ROWS, []))


def answer(tagged, intent="book", familiarity=1.0, pipeline=PIPELINE, **request):
    row = marked(tagged)
    answerer = Answerer(pipeline, Network(row.slots or (), intent, familiarity))
    return answerer.answer([{"text": row.text, "now": "2026-03-17T15:00Z", **request}])[0]


def shown(frame):
    """As markup, with `~` for a value that is corrected."""
    text = frame.text
    for slot in sorted(frame.slots + frame.rejected, key=lambda slot: -slot.start):
        name = "~" * slot.superseded + slot.name
        text = f"{text[: slot.start]}[{slot.text}]({name}){text[slot.end :]}"
    return text


@pytest.mark.parametrize(
    ("tagged", "expected"),
    [
        ("for [twenty](size) two", "for [twenty two](size)"),
        ("for [twenty](size) [two](size)", "for [twenty two](size)"),
        ("[eight thirty four](time) people", "[eight thirty](time) [four](size) people"),
        ("the day after [tomorrow](day)", "[the day after tomorrow](day)"),
        ("on the [twenty](size) second", "on [the twenty second](day)"),
        ("on the [twenty second](time)", "on [the twenty second](day)"),
        ("[february](day) 30", "[february 30](day)"),
        ("at [ten](time) to [eight](time)", "at [ten to eight](time)"),
        ("[one](size) moment", "one moment"),
        ("I have one question", None),
        ("may I book", None),
        ("under O'[Brien](name)", "under [O'Brien](name)"),
        ("under [O](name)'[Brien](name)", "under [O'Brien](name)"),
        ("[Okafor](name)'s table", None),
        ("thanks [👍](name)", "thanks 👍"),
        ("[Ines 👍,](name) please", "[Ines](name) 👍, please"),
        ("under [Madeleine](name)", None),
    ],
)
def test_types_settle_edges(tagged, expected):
    frame = answer(tagged)
    assert shown(frame) == (expected or tagged)
    assert [tag[2:] for tag in frame.tags if tag[0] == "B"] == [slot.name for slot in frame.slots]


@pytest.mark.parametrize(
    ("tagged", "expected", "values"),
    [
        ("send pad thai", "send [pad thai](dish)", ["pad thai"]),
        ("send a lasagna", "send a [lasagna](dish)", ["lasagne"]),
        ("send [pizza over](dish)", "send [pizza](dish) over", ["pizza"]),
        ("send a [pizza oven](dish)", None, [None]),
    ],
)
def test_a_list_finds_its_values(tagged, expected, values):
    frame = answer(tagged, "order")
    assert shown(frame) == (expected or tagged)
    assert [slot.resolved and slot.value for slot in frame.slots] == values
    assert "resolved" in frame.to_json()["slots"][0]


@pytest.mark.parametrize(
    ("tagged", "expected"),
    [
        ("for [me and my](name) wife please", "for [me and my wife](name) please"),
        ("for [me and my](name) [two](size)", None),
    ],
)
def test_a_phrase_is_completed_in_a_slot_that_has_such_phrases(tagged, expected):
    row = marked("[me and my son](name)")
    pipeline = replace(PIPELINE, slot_types=SlotTypes()).fit(Corpus([*ROWS, row], []))
    assert shown(answer(tagged, pipeline=pipeline)) == (expected or tagged)


@pytest.mark.parametrize(
    ("tagged", "expected"),
    [
        ("at [two thousand](time) [five hundred](time)", "at [two thousand five hundred](time)"),
        ("for [about twenty](time) [two hours](time)", "for [about twenty two hours](time)"),
        ("for [two](size) [three](size)", None),
        ("for [twenty](size) [two](time)", None),
    ],
)
def test_a_slot_with_no_type_is_not_cut_inside_a_number(tagged, expected):
    pipeline = replace(PIPELINE, slot_types=SlotTypes())
    assert shown(answer(tagged, pipeline=pipeline)) == (expected or tagged)


@pytest.mark.parametrize(
    ("shared", "its_own", "reason"), [(5, 1, None), (4, 0, "other_intent"), (5, 2, "other_intent")]
)
def test_an_intent_may_have_the_slots_of_one_on_the_same_subject(shared, its_own, reason):
    intent, other = [*TRAINING][:2]
    slots = {f"shared {n}": [intent, other] for n in range(shared)}
    slots |= {f"own {n}": [intent] for n in range(its_own)} | {"name": [other]}
    usage = replace(PIPELINE.slot_usage, intents=slots)
    pipeline = replace(PIPELINE, slot_usage=usage, slot_types=SlotTypes(required={"name": True}))
    (command,) = answer("under [Ines](name)", intent, pipeline=pipeline).commands
    assert [(each.text, each.reason) for each in command.slots + command.rejected] == [
        ("Ines", reason)
    ]
    assert pipeline.required_by(intent) == []


def test_a_long_number_stays_whole():
    pipeline = replace(PIPELINE, slot_types=SlotTypes({"name": {"type": "digits"}}))
    (slot,) = answer("on [oh seven nine double one two](name)", pipeline=pipeline).slots
    assert slot.resolved["value"] == "079112"


@pytest.mark.parametrize(
    ("tagged", "value"),
    [
        ("[tonight](day) at [eleven](time)", "23:00"),
        ("at [seven](time) tomorrow evening", "19:00"),
        ("good evening, at [seven](time)", "07:00"),
        ("[seven pm](time) no [eight](time)", "20:00"),
        ("[nine am](time) no [ten](time)", "10:00"),
        ("[nine pm](time) no [two](time)", "02:00"),
        ("[the 20th of April](day), no [the 21st](day)", "2026-04-21"),
        ("[next monday](day) sorry [wednesday](day)", "2026-03-25"),
        ("[friday at 7 pm](name) no [eight](name)", "2026-03-20T20:00:00+00:00"),
    ],
)
def test_a_value_takes_what_its_surroundings_imply(tagged, value):
    types = {**TYPES, "name": {"type": "datetime", "once": True}} if "name" in tagged else TYPES
    pipeline = replace(PIPELINE, slot_types=SlotTypes(types))
    last = marked(tagged).slots[-1].name
    (slot,) = (s for s in answer(tagged, pipeline=pipeline).slots if s.name == last)
    assert slot.resolved["value"] == value


def test_a_requests_own_list_serves_that_request():
    assert not answer("under Tariq").slots
    (slot,) = answer("under Tariq", lists={"name": ["Ines", "Tariq"]}).slots
    assert slot.resolved == {"kind": "list", "value": "Tariq", "similarity": 1}
    frame = answer("send pho and pizza", "order", lists={"dish": ["pho"]})
    assert [slot.value for slot in frame.slots] == ["pho", "pizza"]
    assert "resolved" not in answer("under [Tariq](name)").to_json()["slots"][0]


@pytest.mark.parametrize(
    "expected",
    [
        "[six](~size) no wait [eight](size)",
        "[six](~size), sorry, I mean [eight](size)",
        "for [six](~size) actually make that [seven](~size) no for [eight](size)",
        "[nine](size) not [ten](~size)",
        "not [nine](~size) but [ten](size)",
        "[monday](~day) or rather [thursday](day)",
        "[thursday](day) instead of [monday](~day)",
        "[six](size) or [seven](size)",
        "[six](~size) or [seven](~size) scratch that [eight](size)",
    ],
)
def test_a_correction_is_found_from_its_first_value(expected):
    whole = expected.replace("~", "")
    first = whole.index(")") + 1
    assert shown(answer(whole[:first] + re.sub(r"\[|\]\(\w+\)", "", whole[first:]))) == expected


@pytest.mark.parametrize(
    "expected",
    [
        "move it from [seven](~time) to [eight](time)",
        "move it from [ten](~time) to [eleven](time)",
        "[thursday](day) because [monday](~day) doesn't work",
        "[friday](day) as I can't do [monday](~day)",
        "for [six](size), no, at [eight](time)",
        "[pizza](dish) no [lasagne](dish)",
    ],
)
def test_which_value_stands(expected):
    assert shown(answer(expected.replace("~", ""))) == expected


@pytest.mark.parametrize(
    ("tagged", "slot", "expected"),
    [
        ("[nine](time)", "size", "[nine](size)"),
        ("um, it's nine please", "time", "um, it's [nine](time) please"),
        ("there's [three](size) of us", "size", "there's [three](size) of us"),
        ("this friday", "day", "[this friday](day)"),
        ("six no wait eight", "time", "[six](~time) no wait [eight](time)"),
        ("Szymanski", "name", "[Szymanski](name)"),
        ("[Anna van](name) [Dijk](name)", "name", "[Anna van Dijk](name)"),
    ],
)
def test_a_bare_reply_fills_what_was_asked(tagged, slot, expected):
    frame = answer(tagged, "affirm", familiarity=0.1, expect={"slots": [slot]})
    assert (shown(frame), frame.intent) == (expected, "book")


@pytest.mark.parametrize(
    ("tagged", "slot"),
    [("what was [that](name)", "name"), ("banana", "size"), ("operator", "name"), ("nine", "name")],
)
def test_a_reply_that_does_not_fit_fills_nothing(tagged, slot):
    frame = answer(tagged, "person", familiarity=0.1, expect={"slots": [slot]})
    assert (frame.slots, frame.intent) == ([], None)


def test_expected_intents_are_favoured_and_others_are_still_heard():
    expect = {"intents": ["affirm"]}
    plain, favoured = (answer("a", "person", expect=each) for each in (None, expect))
    assert favoured.intent == "person" and favoured.ranking[1].name == "affirm"
    assert favoured.ranking[0].confidence < plain.ranking[0].confidence
    assert answer("a", "affirm", 0.45).intent is None
    assert answer("a", "affirm", 0.45, expect=expect).intent == "affirm"
    assert answer("👍", "affirm", 0.45, expect=expect).intent is None
    only = answer("a", "person", expect={**expect, "only": True})
    assert (only.intent, [each.name for each in only.ranking]) == (None, ["affirm"])


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"expect": {"slots": ["sise"]}}, "no slot named 'sise'. Is 'size' meant?"),
        ({"expect": {"intents": ["yes"]}}, "no intent named 'yes'"),
        ({"expect": ["size"]}, "`expect` must be an object"),
        ({"expect": {"slots": "size"}}, "`slots` must be a list"),
        ({"expect": {"slots": ["size"], "only": True}}, "needs `intents`"),
        ({"lists": {"contact": ["a"]}}, "no slot named 'contact'"),
        ({"lists": {"size": ["a"]}}, "takes no list"),
        ({"lists": {"name": "Ines"}}, "must be a list"),
        ({"lists": {"name": [1]}}, "must be text"),
        ({"lists": {"name": ["Ines"] * 50_000}}, "over 200,000 characters"),
        ({"now": 1700000000}, "ISO 8601"),
        ({"timezone": "../../etc/passwd"}, "IANA"),
    ],
)
def test_a_wrong_request_is_refused(request_, message):
    refusal = answer("hello", id=7, **request_)
    assert isinstance(refusal, Refusal) and message in str(refusal) and refusal.id == 7


def test_now_and_the_zone_anchor_a_date():
    late = {"now": "2026-03-17T23:30Z"}
    days = (answer("[today](day)", **late, timezone=zone) for zone in (None, "Asia/Tokyo"))
    assert [frame.slots[0].resolved["value"] for frame in days] == ["2026-03-17", "2026-03-18"]


def test_rasas_clients_get_ducklings_shapes():
    types = {**TYPES, "name": {"type": "money"}, "dish": {"type": "duration"}}
    pipeline = replace(PIPELINE, slot_types=SlotTypes(types))
    text = (
        "[six](size) no [two](size) on [1 May 2030](day) for [120 minutes](dish) and [£5.50](name)"
    )
    pipeline = replace(pipeline, slot_usage=replace(pipeline.slot_usage, intents={}))
    result = frame_result(answer(text, pipeline=pipeline), pipeline)
    size, day, length, price = result["entities"]
    assert [(each["value"], each["reason"]) for each in result["rejected"]] == [(6, "corrected")]
    assert (size["value"], size["additional_info"]) == (2, {"type": "value", "value": 2})
    assert re.fullmatch(r"2030-05-01T00:00:00\.000[+-]\d\d:\d\d", day["value"])
    assert (length["value"], length["additional_info"]["normalized"]["value"]) == (120, 7200)
    assert (price["value"], price["additional_info"]["unit"]) == (5.5, "£")
    _, time = frame_result(answer("[1 May 2030](day) at [7 pm](time)"), PIPELINE)["entities"]
    assert time["value"].startswith("2030-05-01T19:00")


def test_no_long_number_can_be_worked_out_from_the_stored_hashes():
    usage = SlotUsage.fit(Corpus([marked("pay 4111 2222 for [731](size) or 12")], []))
    stored = {each for kind in (usage.words, usage.neighbours) for e in kind.values() for each in e}
    assert [word for word in ("4111", "2222", "731", "12") if word_hash(word) in stored] == ["12"]
