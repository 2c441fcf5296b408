"""Division, negation and exclusions, around a network that goes by keywords and ignores grammar."""

import random
from dataclasses import replace
from itertools import pairwise

import numpy
import pytest

from allennlp_slu.corpus.utterance import Corpus, Slot, Utterance
from allennlp_slu.errors import Refusal
from allennlp_slu.frame import at_threshold
from allennlp_slu.pipeline.answerer import Answerer
from allennlp_slu.pipeline.calibration.calibration import Calibration
from allennlp_slu.pipeline.calibration.confidence import Confidence
from allennlp_slu.pipeline.calibration.scope import ExampleScope
from allennlp_slu.pipeline.decoding import Decoding
from allennlp_slu.pipeline.network import Labels, Scores
from allennlp_slu.pipeline.pipeline import Pipeline
from allennlp_slu.values.slot_types import SlotTypes
from tests.pipeline.test_slot_filling import marked

KEYWORDS = {
    "on": "on",
    "off": "off",
    "dim": "dim",
    "remind": "remind",
    "fault": "broken work",
    "unset": "wake remove alarm",
    "affirm": "yes ahead sure right",
    "deny": "no",
}
EXAMPLES = [
    ("on", "turn on the [fan](device)"),
    ("off", "turn off the [lamp](device)"),
    ("dim", "dim the [lamp](device) to [40%](level)"),
    ("remind", "remind me to call mum"),
    ("fault", "the [fan](device) doesn't work"),
    ("unset", "don't wake me"),
    ("unset", "remove the alarm"),
    ("affirm", "yes"),
    ("deny", "no"),
]
TAGS = ["O", *(f"{edge}-{name}" for name in ("device", "level") for edge in "BI")]
TYPES = {
    "device": {"type": "list", "values": ["fan", "lamp", "heater", "hall and stairs"]},
    "level": {"type": "percent", "once": True},
}
YES_OR_NO = {"intents": ["affirm", "deny"]}


class Keywords:
    def check(self, utterance):
        pass

    def batches(self, utterances):
        return [[index] for index in range(len(utterances))]

    def score(self, batches):
        for (row,) in batches:
            said = {word.casefold() for word in row.word_texts}
            found = numpy.array([[bool(said & {*each.split()}) for each in KEYWORDS.values()]])
            found[0, -1] &= found.sum() == 1
            tags = numpy.tile([5.0, 0, 0, 0, 0], (len(row.words), 1))
            yield [Scores(8.0 * found, tags, familiarity=1.5 * found.any())]


def pipeline_of(examples=EXAMPLES, **required):
    rows = [replace(marked(t), intents=(i,), slots=marked(t).slots or ()) for i, t in examples]
    return Pipeline(
        labels=Labels([*KEYWORDS], TAGS),
        calibration=Calibration(scope=ExampleScope(midpoint=-0.5), threshold=0.5),
        slot_types=SlotTypes(TYPES, required=required),
    ).fit(Corpus(rows, []))


PIPELINE = pipeline_of()


def answer(text, pipeline=PIPELINE, **request):
    given = {"text": text} if isinstance(text, str) else {"hypotheses": text}
    return Answerer(pipeline, Keywords()).answer([given | request])[0]


def shown(frame):
    """Commands and unanswered stretches in order. A rejected value has its reason."""

    def value(slot):
        return f"{slot.resolved['value']}" + f"/{slot.reason}" * bool(slot.reason)

    commands = [
        (each.start, " ".join([each.intent, *map(value, each.slots + each.rejected)]))
        for each in frame.commands
    ]
    return "; ".join(
        e for _, e in sorted(commands + [(u.start, u.reason) for u in frame.unanswered])
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("turn on the fan and turn off the lamp", "on fan; off lamp"),
        ("turn on the fan turn off the lamp", "on fan; off lamp"),
        ("Turn the fan on, the lamp off, and then dim the heater.", "on fan; off lamp; dim heater"),
        ("turn on the fan and turn on the lamp", "on fan; on lamp"),
        ("turn on the fan, the heater and the lamp", "on fan heater lamp"),
        ("turn on the hall and stairs", "on hall and stairs"),
        ("okay, turn on the fan, thanks", "on fan"),
        ("dim the lamp to 20% and the fan to 70%", "dim lamp 20; dim fan 70"),
        ("turn on the lamp and dim it to 20%", "on lamp; dim lamp 20"),
        ("turn on the fan and order a pony", "on fan; out_of_scope"),
        ("turn on the fan and clean the heater", "on fan; out_of_scope"),
        ("turn on the fan, no wait, turn it off", "negated; off fan"),
        ("turn on the fan no wait the lamp", "on lamp fan/corrected"),
        ("turn the fan on no the lamp", "on lamp fan/corrected"),
        ("turn on the fan actually never mind", "negated"),
        ("turn on the fan, actually don't", "negated"),
        ("turn on the fan, actually also turn off the lamp", "on fan; off lamp"),
    ],
)
def test_an_utterance_is_divided_into_its_requests(text, expected):
    assert shown(answer(text)) == expected


@pytest.mark.parametrize("mark", ["", "?", " ?", ".", "?!"])
@pytest.mark.parametrize("tail", ["and alarm", ", alarm", "and smoke alarm"])
def test_a_final_mark_makes_no_request_of_a_fragment(tail, mark):
    frame = answer(f"can you remind me about dinner {tail}{mark}")
    assert (len(frame.commands), frame.unanswered) == (1, [])


def test_a_question_of_its_own_is_a_request_without_a_verb():
    assert shown(answer("turn on the fan. Alarm?")) == "on fan; unset"


@pytest.mark.parametrize(
    "refusal",
    [
        *("don't", "dont", "Please do not", "don’t you dare", "never", "no need to", "let's not"),
        *("I don't want you to", "you shouldn't", "I'd rather you didn't", "could you not"),
        *("make sure you don't", "I didn't ask you to", "um, you don't have to"),
    ],
)
def test_a_refusal_gives_no_command_alone_or_beside_a_request(refusal):
    frame = answer(f"{refusal} turn on the fan")
    assert (shown(frame), frame.intent, frame.slots) == ("negated", None, [])
    assert [(slot.text, slot.reason) for slot in frame.rejected] == [("fan", "no_intent")]
    assert shown(answer(f"turn off the lamp but {refusal} turn on the fan")) == "off lamp; negated"
    assert shown(answer(f"{refusal} turn on the fan just dim the lamp")) == "negated; dim lamp"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("don't turn on the fan or the lamp", "negated"),
        ("don't turn on the lamp and dim it", "negated; negated"),
        ("the fan doesn't need to be on", "negated"),
        ("don't forget to turn on the fan", "on fan"),
        ("why don't you turn on the fan", "on fan"),
        ("the lamp doesn't work", "fault lamp"),
        ("don't wake me tomorrow", "unset"),
        ("don't remove the alarm", "negated"),
        ("he turned on the fan", "not_a_request"),
        ("my wife came in and put the fan on", "not_a_request"),
        ("I already turned off the lamp", "not_a_request"),
        ("did you turn off the lamp", "not_a_request"),
        ("my lamp is broken", "fault lamp"),
        ("he dimmed the lamp, turn it off", "off lamp"),
        ("remind me to turn on the fan and turn off the lamp", None),
        ("tell Ines to turn on the fan", "not_a_request"),
    ],
)
def test_only_what_is_asked_for_is_a_command(text, expected):
    frame = answer(text)
    assert (
        shown(frame) == expected if expected else [c.intent for c in frame.commands] == ["remind"]
    )


def test_an_example_makes_a_report_a_request():
    taught = pipeline_of([*EXAMPLES, ("off", "my son left the [lamp](device) running")])
    assert shown(answer("he turned off the fan", taught)) == "off fan"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("please don't go ahead", "deny"),
        ("that isn't right", "deny"),
        ("don't turn on the fan", "deny fan/no_intent"),
        ("I'm not sure", "not_a_request"),
        ("sure, why not", "affirm"),
        ("yes but don't turn on the fan", "affirm; negated"),
    ],
)
def test_a_negated_yes_is_a_no_where_one_is_expected(text, expected):
    assert shown(answer(text, expect=YES_OR_NO)) == expected
    assert answer("please don't go ahead").commands == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("turn off everything except the fan", "off fan/excluded"),
        ("turn off everything but the fan and the lamp", "off fan/excluded lamp/excluded"),
        ("turn off the lamp but not the fan", "off lamp fan/excluded"),
        ("turn off the lamp, not the fan or the heater", "off lamp fan/excluded heater/excluded"),
        ("turn off not the fan, the lamp", "off lamp fan/excluded"),
        ("turn on the lamp but I don't want the fan", "on lamp fan/excluded"),
        ("turn off everything and leave the heater alone", "off heater/excluded"),
        ("turn on the fan at 40%", "on fan 40/other_intent"),
    ],
)
def test_a_value_that_is_left_out_does_not_stand(text, expected):
    assert shown(answer(text)) == expected


def test_data_that_marks_an_exclusion_is_followed():
    taught = pipeline_of([*EXAMPLES, ("off", "turn off all except the [fan](device)")])
    assert shown(answer("turn off everything except the lamp", taught)) == "off lamp"


def test_the_answers_own_keys_are_the_first_commands():
    frame = answer("don't dim the heater, turn on the fan and turn off the lamp")
    first, second = frame.commands
    assert (frame.intent, frame.slots) == ("on", first.slots)
    assert [each.name for each in frame.intents] == ["on", "off"]
    assert frame.text[second.start : second.end] == "turn off the lamp"
    assert frame.tags.count("B-device") == 3
    assert frame.to_json()["unanswered"] == [{"start": 0, "end": 20, "reason": "negated"}]
    assert at_threshold(frame, 1).commands == at_threshold(frame, 1).slots == []


def test_a_hypothesis_has_its_commands_in_its_own_text():
    frame = answer(["Turn on the Fan, and turn off the Lamp."])
    assert frame.text[frame.commands[0].start : frame.commands[0].end] == "Turn on the Fan"
    assert [slot.text for each in frame.commands for slot in each.slots] == ["Fan", "Lamp"]


@pytest.mark.parametrize("as_json", [False, True])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("and the fan too", "dim 20 fan"),
        ("make it 50%", "dim lamp 50"),
        ("turn it off", "off lamp"),
        ("the fan off", "off fan"),
        ("not the fan", "negated"),
        ("what a day", "out_of_scope"),
    ],
)
def test_a_turn_continues_the_previous_command(text, expected, as_json):
    (previous,) = answer("dim the lamp to 20%").commands
    frame = answer(text, previous=previous.to_json() if as_json else previous)
    assert shown(frame) == expected
    assert all(slot.text == text[slot.start : slot.end] for slot in frame.slots)


@pytest.mark.parametrize(
    ("previous", "message"),
    [
        ("dim", "must be one of the `commands`"),
        ({"intent": "dimm"}, "no intent named 'dimm'"),
        ({"intent": "dim", "slots": [{"name": "lvl"}]}, "no slot named 'lvl'"),
        ({"intent": "dim", "slots": [7]}, "must be an object"),
        ({"intent": "dim", "slots": [{"name": "level", "resolved": 3}]}, "`resolved`"),
        ({"intent": "dim", "slots": [{"name": "level"}] * 101}, "100 slots"),
    ],
)
def test_a_wrong_previous_is_refused(previous, message):
    refusal = answer("the fan", previous=previous)
    assert isinstance(refusal, Refusal) and message in str(refusal)


def test_a_command_names_the_required_slots_that_it_lacks():
    pipeline = pipeline_of(level=True, device=["off"])
    frame = answer("dim the fan and then turn off everything and then turn on the lamp", pipeline)
    assert [each.missing for each in frame.commands] == [["level"], ["device"], []]
    assert "missing" not in frame.to_json()["commands"][2]


def test_plain_decoding_gives_the_networks_own_intent():
    plain = replace(PIPELINE, decoding=Decoding(plain=True))
    assert shown(answer("don't turn on the fan except the lamp", plain)) == "on fan lamp"


def test_doubt_lowers_a_commands_confidence():
    sure, foreign, denied = (
        answer(text).commands[0].confidence
        for text in ("turn on the fan", "turn on the fan at 40%", "I have not got the fan on")
    )
    assert sure > 0.8 and foreign < 0.7 and denied < 0.5


class DeafToTheSecond(Keywords):
    """It rules out `off` wherever it hears `on`."""

    def score(self, batches):
        for (scores,) in super().score(batches):
            scores.intents[0, 1] *= -1 if scores.intents[0, 0] else 1
            yield [scores]


def test_a_request_that_leaves_no_trace_in_the_whole_utterance_is_doubted():
    text = "turn on the fan and turn off the lamp"
    (frame,) = Answerer(PIPELINE, DeafToTheSecond()).answer([text])
    assert shown(frame) == "on fan; off lamp"
    first, second = (each.confidence for each in answer(text).commands)
    assert [each.confidence for each in frame.commands] == pytest.approx([first, 0.6 * second])


def test_the_confidence_follows_how_often_commands_are_right():
    features = [1, 3.0, 0, 0, 0, 0, 1.0]
    assert Confidence.fit([]) == Confidence()
    for share in 0.3, 0.9:
        fitted = Confidence.fit([(features, number < 2000 * share) for number in range(2000)])
        assert fitted.of(features) == pytest.approx(share, abs=0.03)
        assert Confidence.from_bytes(fitted.to_bytes()) == fitted


def test_what_opens_an_item_is_learned():
    text = "dim 10% fan and 20% lamp"
    spans = [
        ("level", 4, 7, "a"),
        ("device", 8, 11, "a"),
        ("level", 16, 19, "b"),
        ("device", 20, 24, "b"),
    ]
    row = Utterance(text, ("dim",), tuple(Slot(n, a, b, group=group) for n, a, b, group in spans))
    pipeline = replace(PIPELINE, items=PIPELINE.items.fit(Corpus([row], [])))
    (command,) = answer("dim 5% fan and 30% heater lamp", pipeline).commands
    assert [(slot.text, slot.group) for slot in command.slots] == [
        ("5%", 1),
        ("fan", 1),
        ("30%", 2),
        ("heater", 2),
        ("lamp", 2),
    ]


def test_a_long_list_of_requests_takes_few_runs_of_the_network():
    class Counting(Keywords):
        runs = 0

        def score(self, batches):
            for each in super().score(batches):
                Counting.runs += 1
                yield each

    (frame,) = Answerer(PIPELINE, Counting()).answer([" and ".join(["sing on a song"] * 40)])
    assert frame.commands and Counting.runs < 70


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("is the fan turned on", "not_a_request"),
        ("what happens if I turn on the fan", "not_a_request"),
        ("I was thinking about turning on the fan", "not_a_request"),
        ("I'll turn on the fan myself", "not_a_request"),
        ("Ines turned on the fan", "not_a_request"),
        ("lamp dim 20%", "dim lamp 20"),
        ("the fan is on", "not_a_request"),
        ("can I turn on the fan", "on fan"),
        ("stop turning on the fan", "negated"),
        ("instead of turning on the fan, dim the lamp", "negated; dim lamp"),
        ("no need to turn on the fan I bought", "negated"),
        ("no I need to turn on the fan", "on fan"),
        ("I can't see, turn on the lamp", "on lamp"),
        ("turn on the fan no the lamp", "on lamp fan/corrected"),
        ("turn on the fan sorry lamp", "on lamp fan/corrected"),
        ("turn on the fan, actually no, keep it", "negated"),
        ("turn off all the things but leave the lamp on", "off lamp/excluded"),
        ("turn off the fan because I have the heater", "off fan; not_a_request"),
        ("turn on the fan and dim the lamp, actually forget the fan", "negated; dim lamp; negated"),
        ("turn on the fan sorry make that the lamp", "on lamp fan/corrected"),
        ("turn on the fan. Oh, never mind, here it is", "negated"),
        ("turn on the fan actually", "on fan"),
        ("dim the lamp to 20% fan to 70%", "dim lamp 20; dim fan 70"),
        ("the people next door turned on the fan", "not_a_request"),
        ("we won't be on the sofa, so don't dim the lamp", "not_a_request; negated"),
        ("kids room, lamp off", "off lamp"),
        ("the fan on the lamp off", "on fan; off lamp"),
        ("text Ines turn on the fan", "not_a_request"),
    ],
)
def test_talk_around_a_request_is_not_acted_on(text, expected):
    assert shown(answer(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "if it rains turn on the fan",
        "no lights on today",
        "how do I turn on the fan",
        "turn on the fan oops I mean purple",
    ],
)
def test_what_may_be_no_request_has_half_of_its_confidence(text):
    (command,) = answer(text).commands
    assert command.confidence < 0.5


def test_a_request_for_later_is_doubted():
    now, later = (answer(f"turn on the fan {e}").commands[0].confidence for e in ("now", "later"))
    assert later < 0.6 * now


def test_a_reminders_text_is_one_slot():
    tags = [*TAGS[:3], "B-note", "I-note"]
    rows = [*EXAMPLES[:2], ("remind", "remind me to [call my mum](note)")]
    pipeline = replace(pipeline_of(rows), labels=Labels([*KEYWORDS], tags))
    (command,) = answer("remind me to turn on the fan and not the lamp please", pipeline).commands
    assert (command.intent, command.rejected) == ("remind", [])
    assert [(s.name, s.text) for s in command.slots] == [
        ("note", "turn on the fan and not the lamp")
    ]


def test_a_listed_value_settles_a_close_choice_of_intent():
    # To this network, "remind" and "dim" are tied, and only the second has a device.
    tied = replace(PIPELINE, labels=Labels(["on", "off", "remind", "dim", *[*KEYWORDS][4:]], TAGS))
    assert answer("dim remind the fan", tied).intent == "dim"
    assert answer("dim remind the fan", replace(tied, decoding=Decoding())).intent == "remind"


SALAD = """and then but , . ? no not don't wait actually sorry never mind except without or it
please turn on off dim remind me to tell text he did is if because just instead of forget
the fan lamp heater 20% fifty percent ' - um yes I want leave alone 👍 that saying"""


def test_any_jumble_of_cues_gives_a_sound_frame():
    draw, (previous,) = random.Random(0), answer("dim the lamp to 20%").commands
    for _ in range(1500):
        text = " ".join(draw.choices(SALAD.split(), k=draw.randint(1, 12)))
        request = draw.choice([{}, {"expect": YES_OR_NO}, {"previous": previous}])
        frame = answer(draw.choice([text, text.replace(" ,", ","), [text.title()]]), **request)
        stretches = sorted((each.start, each.end) for each in frame.commands + frame.unanswered)
        assert all(a[1] <= b[0] for a, b in pairwise(stretches)), text
        assert stretches or not any(map(str.isalnum, text))
        assert len(frame.tags) == len(frame.words)
        assert all(slot.text == frame.text[slot.start : slot.end] for slot in frame.said_slots)
        first = frame.commands[0] if frame.commands else None
        assert (frame.intent, frame.slots) == ((first.intent, first.slots) if first else (None, []))
        assert all(0 <= each.confidence <= 1 for each in frame.commands)


@pytest.mark.parametrize(
    "text",
    [
        "remind me what day i need to turn off the lamp",
        "i wonder which evening i should dim the lamp",
        "help me, turn on the fan",
        "turn on the fan, can you help me",
    ],
)
def test_an_inner_question_and_a_plea_for_help_are_no_second_request(text):
    frame = answer(text)
    assert [(each.start, each.end) for each in frame.commands + frame.unanswered] == [
        (0, len(text))
    ]


@pytest.mark.parametrize(
    ("spec", "value"),
    [
        ("email", "jo@example.com"),
        ("spelling", "b o b"),
        ("digits", "four seven 1"),
        ("date", "may 3"),
    ],
)
@pytest.mark.parametrize("text", ["turn on the fan and dim {}", "dim {} and turn on the fan"])
def test_a_value_in_one_part_is_none_of_the_others(spec, value, text):
    pipeline = replace(PIPELINE, slot_types=SlotTypes(TYPES | {"level": {"type": spec}}))
    commands = answer(text.format(value), pipeline).commands
    assert [[slot.text for slot in e.slots] for e in commands if e.intent == "on"] == [["fan"]]
