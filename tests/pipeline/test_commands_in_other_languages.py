"""German, Spanish and French requests, around a network of keywords that sees no negation."""

import random
import re
from dataclasses import replace
from functools import cache

import numpy
import pytest

import allennlp_slu
from allennlp_slu.corpus.utterance import Corpus
from allennlp_slu.pipeline.answerer import Answerer
from allennlp_slu.pipeline.calibration.calibration import Calibration
from allennlp_slu.pipeline.calibration.scope import ExampleScope
from allennlp_slu.pipeline.network import Labels, Scores
from allennlp_slu.pipeline.pipeline import Pipeline
from allennlp_slu.values.slot_types import SlotTypes
from tests.pipeline.test_commands import Keywords
from tests.pipeline.test_slot_filling import marked

KEYWORDS = {
    "off": r"aus|aus\w+|ap[aá]g\w+|étein\w+|éteign\w+",
    "on": r"an|ein|ein\w*schalt\w+|an\w*mach\w+|enc[ieé]+nd\w+|allum\w+|schalte",
    "fault": "funktioniert|funciona|marche",
    "affirm": "ja|einverstanden|problem|sicher|sí|acuerdo|problema|seguro|oui|accord|problème|sûr",
    "deny": "nein|no|non",
}
EXAMPLES = {
    "de": "mach die [Lampe](device) in der [Küche](room) aus|schalte das Licht im [Bad](room) ein"
    "|schalte den [Ofen](device) ein|die [Lampe](device) funktioniert nicht|ja|nein",
    "es": "apaga la [lámpara](device) de la [cocina](room)|enciende la luz del [baño](room)"
    "|enciende el [horno](device)|la [lámpara](device) no funciona|sí|no",
    "fr": "éteins la [lampe](device) de la [cuisine](room)|allume la lumière du [salon](room)"
    "|allume le [four](device)|la [lampe](device) ne marche pas|oui|non",
}
LISTS = {
    "de": (["Lampe", "Ofen", "Radio"], ["Küche", "Bad", "Flur", "Wohnzimmer", "Gäste"]),
    "es": (["lámpara", "horno", "radio"], ["cocina", "baño"]),
    "fr": (["lampe", "four", "radio", "aspirateur"], ["cuisine", "salon", "entrée"]),
}
TAGS = ["O", *(f"{edge}-{name}" for name in ("device", "room") for edge in "BI")]


class FirstKeyword(Keywords):
    def score(self, batches):
        for (row,) in batches:
            said = [word.casefold() for word in row.word_texts]
            found = [any(re.fullmatch(each, word) for word in said) for each in KEYWORDS.values()]
            first = numpy.array([found]) & (numpy.cumsum(found) == 1)
            tags = numpy.tile([5.0, 0, 0, 0, 0], (len(said), 1))
            yield [Scores(8.0 * first, tags, familiarity=1.5 * any(found))]


@cache
def answerer_of(code):
    intents, texts = ["off", "on", "on", "fault", "affirm", "deny"], EXAMPLES[code].split("|")
    rows = [
        replace(marked(text), intents=(intent,), slots=marked(text).slots or ())
        for intent, text in zip(intents, texts, strict=True)
    ]
    lists = zip(["device", "room"], LISTS[code], strict=True)
    pipeline = Pipeline(
        labels=Labels([*KEYWORDS], TAGS),
        calibration=Calibration(scope=ExampleScope(midpoint=-0.5), threshold=0.5),
        slot_types=SlotTypes({n: {"type": "list", "values": each} for n, each in lists}, code),
    )
    return Answerer(pipeline.fit(Corpus(rows, [])), FirstKeyword())


def commands(code, text, **request):
    (frame,) = answerer_of(code).answer([{"text": text, **request}])
    return "; ".join(" ".join([c.intent, *(s.value for s in c.slots)]) for c in frame.commands)


def cases(**tables):
    """Each line has a text, and after any `>` its commands."""
    lines = ((code, line) for code, table in tables.items() for line in table.strip().splitlines())
    return [(code, *map(str.strip, line.partition(">")[::2])) for code, line in lines]


NOTHING_TO_DO = cases(
    de="""
    schalte das Licht nicht ein
    Schalte die Lampe bitte nicht ein.
    die Lampe nicht einschalten
    Lampe nicht an
    nicht die Lampe einschalten
    mach kein Licht an
    mach im Bad und in der Küche kein Licht an
    schalte die Lampe und den Ofen nicht ein
    schalte das Licht, die Heizung und den Fernseher nicht ein
    schalte nicht die Lampe und den Ofen ein
    schalte weder die Lampe noch den Ofen ein
    schalte das Licht auf dem Flur nicht ein
    mach das Licht nicht in der Küche an
    schalte den Ofen, wenn es kalt ist, nicht ein
    wenn es kalt ist schalte den Ofen nicht ein
    ich friere weil es kalt ist mach den Ofen nicht aus
    Ich will nicht, dass du den Ofen einschaltest.
    Ich möchte, dass du den Ofen nicht einschaltest.
    Es ist nicht nötig, den Ofen einzuschalten.
    Ich habe nicht vor, den Ofen einzuschalten.
    du brauchst den Ofen nicht auszuschalten
    der Ofen soll nicht an
    kannst du den Ofen bitte nicht einschalten
    den Ofen auf keinen Fall ausmachen
    Das Licht im Bad, bitte nicht ausschalten.
    mach das Radio nich aus
    mach das Radio aus Versehen nicht an
    Ofen an? Nein, bloß nicht.
    es wäre besser, wenn du den Ofen nicht einschaltest
    der Ofen ist nicht einzuschalten
    mach den Ofen nicht so schnell aus
    schalte den Ofen aber bitte nicht heute ein
    ich möchte den Ofen aber nicht einschalten
    mach das Küchenlicht niemals aus
    den Ofen einschalten musst du nicht
    Ofen einschalten ist nicht nötig
    schalte den Ofen ein, nein warte
    mach den Ofen an, ach lieber doch nicht
    meine Frau hat den Ofen eingeschaltet
    ich habe den Ofen schon ausgemacht
    hast du den Ofen eingeschaltet
    der Ofen ist aus
    lass den Ofen an
    erinnere mich daran, den Ofen einzuschalten
    sag Anna, dass sie den Ofen einschalten soll
    """,
    es="""
    no enciendas la luz
    No la apagues.
    por favor no apague el horno
    la luz de la cocina no la enciendas
    La luz del pasillo, no la apagues.
    no enciendas la lámpara ni el horno
    no enciendas la lámpara y el horno
    ni enciendas la lámpara ni apagues el horno
    nunca apagues el horno
    bajo ningún concepto apagues el horno
    no es buena idea apagar el horno
    el horno no se apaga por favor
    no quiero que enciendas el horno
    quiero que no enciendas el horno
    no hace falta que apagues la radio
    no es necesario encender el horno
    no hay que apagar el horno
    no tienes que apagar el horno
    mejor no apagar la radio
    ni se te ocurra apagar el horno
    nada de encender el horno
    encender el horno no
    si hace frío no apagues el horno
    hace frío no apagues el horno
    no vuelvas a encender la radio
    evita encender el horno
    enciende el horno, no, espera
    enciende el horno, bueno, mejor no
    mi mujer encendió el horno
    ya he apagado el horno
    el horno está apagado
    deja la radio encendida
    recuérdame apagar el horno
    recuérdame no apagar el horno
    dile a Ana que apague el horno
    """,
    fr="""
    n'allume pas la lumière
    N’éteignez pas le four.
    allume pas la lampe
    ne l'éteins pas
    ne pas l'éteindre
    la lumière du salon ne l'allume pas
    La lumière du couloir, l'éteins pas.
    n'allume ni la lampe ni le four
    n'allume pas la lampe et le four
    n'allume plus la radio
    allume plus la radio
    n'éteins jamais le four
    n'allume aucune lampe
    éteins rien
    la radio l'allume pas s'il te plaît
    c'est pas le moment d'éteindre le four
    Éteindre le four, surtout pas.
    allume pas trop la radio
    je ne veux pas que tu allumes le four
    je veux pas que t'allumes le four
    je veux que tu n'allumes pas le four
    pas besoin d'allumer le four
    c'est pas la peine d'éteindre la radio
    inutile d'allumer l'aspirateur
    il ne faut surtout pas éteindre le four
    tu n'as pas à allumer le four
    s'il te plaît n'éteins pas le four
    s'il fait froid n'éteins pas le four
    évite d'allumer le four
    allume le four, non attends
    allume le four, en fait non
    ma femme a allumé le four
    j'ai déjà éteint le four
    le four est éteint
    laisse la radio allumée
    rappelle-moi d'éteindre le four
    dis à Anne d'allumer le four
    """,
)
TO_DO = cases(
    de="""
    schalte die Lampe und den Ofen aus > off Lampe Ofen
    die Lampe und den Ofen ausschalten > off Lampe Ofen
    schalte die Lampe ein und den Ofen aus > on Lampe; off Ofen
    Lampe an Ofen aus > on Lampe; off Ofen
    mach die Lampe an mach das Radio aus > on Lampe; off Radio
    die Lampe einschalten und dann das Radio ausschalten > on Lampe; off Radio
    schalte die Lampe ein und den Ofen nicht aus > on Lampe
    Mach den Ofen nicht aus, sondern mach die Lampe an. > on Lampe
    mach den Ofen nicht aus mach nur die Lampe an > on Lampe
    mach die Lampe an aber nicht den Ofen > on Lampe
    mach die Lampe an, den Ofen aber nicht > on Lampe
    schalte nicht die Lampe sondern den Ofen aus > off Ofen
    mach das Licht aus, aber nicht im Bad > off
    mach alles außer dem Ofen aus > off
    mach die Lampe nein den Ofen aus > off Ofen
    mach die Lampe an, nein warte, mach das Radio aus > off Radio
    mach das Radio an und mach es aus > on Radio; off Radio
    vergiss nicht, den Ofen auszuschalten > off Ofen
    ich möchte den Ofen ausschalten > off Ofen
    kannst du bitte das Radio ausmachen > off Radio
    ich habe keine Zeit mach den Ofen aus > off Ofen
    das Radio funktioniert nicht > fault Radio
    """,
    es="""
    apaga la lámpara y el horno > off lámpara horno
    enciende la lámpara y apaga el horno > on lámpara; off horno
    enciende la lámpara apaga el horno > on lámpara; off horno
    enciende la radio y luego apágala > on radio; off radio
    enciende la radio y apaga la luz > on radio; off
    enciende la lámpara pero no apagues el horno > on lámpara
    enciende la lámpara no apagues el horno > on lámpara
    no apagues el horno solo enciende la lámpara > on lámpara
    No, enciende el horno. > on horno
    enciende la lámpara, no el horno > on lámpara
    enciende la lámpara, no la radio > on lámpara
    enciende la lámpara, no, el horno > on horno
    enciende la lámpara digo el horno > on horno
    no enciendas la lámpara sino el horno > on horno
    apaga todo menos el horno > off
    apaga la luz pero no en el baño > off
    no te olvides de apagar el horno > off horno
    ¿Puedes apagar la radio? > off radio
    la radio no funciona > fault radio
    """,
    fr="""
    éteins la lampe et le four > off lampe four
    allume l'aspirateur > on aspirateur
    allume la lampe de l’entrée > on lampe entrée
    allume la lampe et éteins le four > on lampe; off four
    allume la lampe éteins le four > on lampe; off four
    allume la radio puis éteins-la > on radio; off radio
    allume la radio et ensuite tu peux l'éteindre > on radio; off radio
    allume la radio et éteins la lumière > on radio; off
    allume la lampe mais n'éteins pas le four > on lampe
    allume la lampe n'éteins pas le four > on lampe
    éteins pas le four allume juste la lampe > on lampe
    allume la lampe pas le four > on lampe
    allume la lampe non le four > on four
    n'allume pas la lampe mais le four > on four
    n'allume que le four > on four
    éteins tout sauf l'aspirateur > off
    éteins la lumière mais pas dans le salon > off
    n'oublie pas d'éteindre le four > off four
    est-ce que tu peux éteindre la radio s'il te plaît > off radio
    la radio marche pas > fault radio
    """,
)
REPLIES = cases(
    de="ich bin nicht einverstanden > deny\nkein Problem > affirm\nich bin nicht sicher",
    es="no estoy de acuerdo > deny\nno > deny\nno hay problema > affirm\nno estoy seguro",
    fr="je suis pas d'accord > deny\npas de problème > affirm\nje ne suis pas sûr",
)


@pytest.mark.parametrize(("code", "text", "expected"), NOTHING_TO_DO + TO_DO)
def test_the_commands_are_what_was_asked_for(code, text, expected):
    assert commands(code, text) == expected


@pytest.mark.parametrize(("code", "text", "expected"), REPLIES)
def test_a_negated_yes_is_a_no_and_a_doubt_is_neither(code, text, expected):
    assert commands(code, text, expect={"intents": ["affirm", "deny"]}) == expected


def test_a_spanish_no_that_may_correct_or_exclude_lowers_the_confidence():
    texts = ["enciende la lámpara no el horno", "enciende la lámpara, no el horno"]
    unclear, clear = (frame.commands[0].confidence for frame in answerer_of("es").answer(texts))
    assert unclear < 0.6 * clear


@pytest.mark.parametrize(
    ("text", "slots"),
    [
        ("Küchenlicht aus", [("Küche", 0, 5)]),
        ("mach das badlicht aus", [("Bad", 9, 12)]),
        ("Küchen-Licht aus", [("Küche", 0, 5)]),
        ("Wohnzimmerlichter aus", [("Wohnzimmer", 0, 10)]),
        ("Küchenradio aus", [("Küche", 0, 5), ("Radio", 6, 11)]),
    ],
)
def test_a_listed_value_is_found_in_a_compound_whose_rest_is_known(text, slots):
    (frame,) = answerer_of("de").answer([text])
    assert [(slot.value, slot.start, slot.end) for slot in frame.slots] == slots


def test_a_requests_own_list_is_found_in_a_compound():
    assert commands("de", "Kellerlicht aus", lists={"room": ["Keller"]}) == "off Keller"


@pytest.mark.parametrize(
    ("code", "text"), [("es", "apaga el horno pequeño"), ("fr", "éteins la lampe bleue")]
)
def test_a_word_after_a_listed_value_may_make_it_another_thing(code, text):
    (frame,) = answerer_of(code).answer([text])
    assert [slot.resolved for slot in frame.slots] == [None]


def test_a_language_that_does_not_compound_cuts_no_word():
    assert commands("es", "apaga la cocinaluz") == "off"


@pytest.mark.parametrize("code", EXAMPLES)
def test_any_run_of_words_is_answered_with_sound_offsets(code):
    words = " ".join(text for own, text, _ in NOTHING_TO_DO + TO_DO if own == code).split()
    draw = random.Random(0)
    texts = [" ".join(draw.choices(words, k=draw.randint(1, 12))) for _ in range(400)]
    for text, frame in zip(texts, answerer_of(code).answer(texts), strict=True):
        assert all(0 <= each.start < each.end <= len(text) for each in frame.commands)
        assert all(text[slot.start : slot.end] == slot.text for slot in frame.slots)


class NoTags(Keywords):
    def score(self, batches):
        for (row,) in batches:
            yield [Scores(numpy.array([[8.0]]), numpy.tile([2.0, 0, 0, 0, 0], (len(row.words), 1)))]


VALUES = cases(
    de="""
    äh vier bitte > 4
    vier, nein, sechs > 6
    vier äh fünf > 5
    nicht vier sondern sechs > 6
    mehr als vier > None
    einen Moment bitte
    Freitag geht nicht, Samstag > 2026-03-21
    am Freitag, nicht am Samstag > 2026-03-20
    jeden Freitag > None
    """,
    es="""
    pues cuatro por favor > 4
    cuatro, no, seis > 6
    cuatro no seis > 6
    no cuatro sino seis > 6
    más de cuatro > None
    un momento por favor
    no el sábado > 2026-03-21
    el viernes, no el sábado > 2026-03-20
    el viernes, no, el sábado > 2026-03-21
    el viernes no, el sábado > 2026-03-21
    el viernes no el sábado > None
    el viernes pero no mañana > 2026-03-20
    cada viernes > None
    """,
    fr="""
    euh quatre s'il vous plaît > 4
    quatre, non, six > 6
    quatre enfin cinq > 5
    pas quatre mais six > 6
    plus de quatre > None
    un instant
    vendredi ça va pas, samedi > 2026-03-21
    vendredi, pas samedi > 2026-03-20
    chaque vendredi > None
    """,
)


@pytest.mark.parametrize(("code", "text", "expected"), VALUES)
def test_a_reply_gives_the_value_that_stands_or_none(code, text, expected):
    types = {"size": {"type": "number", "once": True}, "day": {"type": "date", "once": True}}
    tags = ["O", *(f"{edge}-{name}" for name in types for edge in "BI")]
    pipeline = Pipeline(labels=Labels(["book"], tags), slot_types=SlotTypes(types, code))
    request = {"text": text, "now": "2026-03-17T13:00", "expect": {"slots": [*types]}}
    (frame,) = Answerer(pipeline, NoTags()).answer([request])
    assert (
        " ".join(str(slot.resolved and slot.resolved["value"]) for slot in frame.slots) == expected
    )


@pytest.mark.parametrize(
    "word", ["Badminton", "Flurbeleuchtung", "Gästebad", "Kinderbadlicht", "Taschenlampe"]
)
def test_a_compound_that_cannot_be_cut_is_a_null_slot(word):
    (frame,) = answerer_of("de").answer([f"{word} aus"])
    assert [(slot.text, slot.resolved) for slot in frame.slots] == [(word, None)]


# For each language: a payment, an alarm and a temperature to set, and the words that tell them.
DEEDS = {
    "en": (
        "send [20 euros](amount) to [Pete](payee)|wake me [tomorrow at six](when)"
        "|set the heating to [20](degrees) degrees",
        "euros wake|alarm heating",
    ),
    "de": (
        "überweise [20 Euro](amount) an [Peter](payee)|weck mich [morgen um sechs](when)"
        "|stell die Heizung auf [20](degrees) Grad",
        "euro weck|wecker heizung",
    ),
    "es": (
        "paga [20 euros](amount) a [Ana](payee)|despiértame [mañana a las seis](when)"
        "|pon la calefacción a [20](degrees) grados",
        "euros despiértame|alarma calefacción",
    ),
    "fr": (
        "envoie [20 euros](amount) à [Pierre](payee)|réveille-moi [demain à six heures](when)"
        "|mets le chauffage à [20](degrees) degrés",
        "euros réveille|alarme chauffage",
    ),
}
DEED_TYPES = {
    "amount": {"type": "money", "once": True},
    "payee": {"type": "list", "values": ["Pete", "Peter", "Ana", "Pierre", "Luc"], "once": True},
    "when": {"type": "datetime", "once": True},
    "degrees": {"type": "number", "once": True},
}
DEED_TAGS = ["O", *(f"{edge}-{name}" for name in DEED_TYPES for edge in "BI")]


class Deeds(Keywords):
    """It leans to every slot, so that whatever a type reads is taken."""

    def __init__(self, keywords):
        self.keywords = keywords.split()

    def score(self, batches):
        for (row,) in batches:
            said = [word.casefold() for word in row.word_texts]
            found = [any(re.fullmatch(each, word) for word in said) for each in self.keywords]
            tags = numpy.tile([1.0, *[0] * 8], (len(said), 1))
            yield [Scores(8.0 * numpy.array([found]), tags, familiarity=1.5 * any(found))]


def deeds(code, text, more=(), types=DEED_TYPES):
    """The resolved values of each command. `more` are further examples of paying."""
    intents, (examples, keywords) = ["pay", "alarm", "heat"], DEEDS[code]
    pairs = [*zip(intents, examples.split("|"), strict=True), *(("pay", each) for each in more)]
    rows = [replace(marked(each), intents=(intent,)) for intent, each in pairs]
    pipeline = Pipeline(
        labels=Labels(intents, DEED_TAGS),
        calibration=Calibration(scope=ExampleScope(midpoint=-0.5), threshold=0.5),
        slot_types=SlotTypes(types, code),
    )
    answerer = Answerer(pipeline.fit(Corpus(rows, [])), Deeds(keywords))
    (frame,) = answerer.answer([{"text": text, "now": "2026-03-11T10:00:00Z"}])
    return [[str(s.resolved["value"]) for s in c.slots if s.resolved] for c in frame.commands]


NO_DEED = cases(
    en="""
    cancel the 20 euros to Pete
    ask Pete for 20 euros
    take 20 euros from Pete
    borrow 20 euros from Pete
    charge Pete 20 euros
    could you charge Pete 20 euros
    send 20 euros to Pete. No, stop!
    Pete sent 20 euros
    Pete sent me €20, in euros
    Pete already sent twenty euros
    Pete will send 20 euros
    """,
    de="""
    Storniere die 50 Euro an Peter
    lösch den Wecker morgen um sieben
    fordere 20 Euro von Peter an
    Peter schuldet mir 50 Euro
    Peter hat 20 Euro überwiesen
    """,
    es="""
    en la vida le pagues 20 euros a Ana
    Olvídate de pagar 20 euros a Ana
    Paga 20 euros a Ana. ¡No, para!
    cancela los 20 euros a Ana
    pídele 20 euros a Ana
    Ana me debe 50 euros
    Pagó 20 euros a Ana
    Ana me pagó 20 euros
    Ana va a pagar 20 euros
    ¿Has pagado 20 euros a Ana?
    """,
    fr="""
    Envoie 20 euros à Pierre. Non, stop !
    supprime l'alarme de sept heures
    Pierre me doit 50 euros
    Pierre m'a envoyé 20 euros
    T'as envoyé 20 euros à Pierre ?
    """,
)


@pytest.mark.parametrize(("code", "text", "_"), NO_DEED)
def test_what_undoes_refuses_or_reports_a_deed_does_not_do_it(code, text, _):
    assert deeds(code, text) == []


def test_an_intent_whose_examples_undo_takes_any_verb_of_that_class():
    more = ["storniere die [5 Euro](amount) an [Peter](payee)"]
    assert deeds("de", "lösch die 50 Euro an Peter", more) == [["50", "Peter"]]


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("en", "collect 20 euros from Pete"),
        ("en", "ask Pete for twenty euros"),
        ("de", "Peter schuldet mir 50 Euro"),
        ("es", "pídele 20 euros a Ana"),
        ("fr", "Pierre me doit 50 euros"),
    ],
)
def test_asking_for_money_does_not_pay_even_with_no_types(code, text):
    assert deeds(code, text, types={}) == []


@pytest.mark.parametrize(
    "text",
    [
        "take 20 euros from savings and send them to Pete",
        "charge 20 euros to Pete",
        "send the bill Pete wrote 20 euros",
    ],
)
def test_a_payment_may_share_words_with_asking_for_money(text):
    assert "20" in deeds("en", text)[0]


@pytest.mark.parametrize(
    "example",
    [
        "pay off [Pete](payee)",
        "take [5 euros](amount) out of savings for [Pete](payee)",
        "pay [Pete](payee) at the end of the month",
    ],
)
def test_one_example_that_seems_to_end_something_does_not_make_its_intent_undo(example):
    others = [f"{verb} [5 euros](amount) to [Pete](payee)" for verb in ("pay", "wire", "give")]
    assert deeds("en", "cancel the 20 euros to Pete", [*others, example]) == []


def test_an_intent_whose_examples_often_end_something_may_be_asked_to_cancel():
    more = ["stop the [5 euros](amount) to [Pete](payee)"]
    assert deeds("en", "cancel the 20 euros to Pete", more) == [["20", "Pete"]]


WHOLE_OR_NULL = cases(
    en="""
    send 20 euros to Mary-Pete > 20
    send 20 euros to the mother of Pete > 20
    turn the heating up two degrees
    turn the heating up to 21 degrees > 21
    """,
    de="""
    weck mich morgen nicht um sieben
    weck mich morgen nicht vor neun
    weck mich zehn Minuten später
    überweise 20 Euro an Hans-Peter > 20
    überweise Peter zweimal zwanzig Euro > Peter
    dreh die Heizung um drei Grad runter
    dreh die Heizung auf 18 Grad runter > 18
    """,
    es="""
    paga 20 euros a la madre de Ana > 20
    paga 20 euros a Ana de nuevo > 20 Ana
    sube la calefacción dos grados
    sube la calefacción a 21 grados > 21
    despiértame mañana a las siete y pico
    """,
    fr="""
    Demain, ne me réveille pas à sept heures
    réveille-moi dix minutes plus tard
    envoie 20 euros à Jean-Pierre > 20
    envoie 20 euros à Pierre-Luc > 20
    monte le chauffage de deux degrés
    monte le chauffage à 21 degrés > 21
    """,
)


@pytest.mark.parametrize(("code", "text", "expected"), WHOLE_OR_NULL)
def test_a_part_of_a_value_or_a_step_is_null(code, text, expected):
    assert [value for each in deeds(code, text) for value in each] == expected.split()


def test_an_exception_may_follow_its_noun():
    assert commands("de", "alles ausschalten, den Ofen ausgenommen") == "off"


def test_a_name_with_a_complement_is_not_the_listed_one():
    (frame,) = answerer_of("fr").answer(["allume le salon d'été"])
    assert [(slot.text, slot.resolved) for slot in frame.slots] == [("salon d'été", None)]


@pytest.mark.parametrize(
    ("code", "text", "seconds"), [("es", "minuto y medio", 90), ("de", "'ne halbe Stunde", 1800)]
)
def test_a_duration_may_have_a_clipped_article_or_none(code, text, seconds):
    assert allennlp_slu.resolve(text, "duration", language=code)["seconds"] == seconds
