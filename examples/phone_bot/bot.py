"""A restaurant's phone line: python examples/phone_bot/bot.py MODEL"""

import sys
from collections.abc import Iterable, Iterator
from typing import Any

from allennlp_slu import LoadedModel, load

QUESTIONS = {
    "party_size": "For how many people?",
    "day": "On which day?",
    "time": "At what time?",
    "name": "Under what name?",
}
ANSWERS = {"hours": "We are open from half past eleven to eleven.", "person": "One moment."}


def value_of(slot: Any) -> Any:
    return slot.value if slot.name == "name" else slot.resolved and slot.resolved["value"]


def call(model: LoadedModel, turns: Iterable[str], now: str | None = None) -> Iterator[str]:
    """Yields what the restaurant says to each of the caller's turns."""
    booking: dict[str, Any] = {}
    expect, said = None, "How can I help?"
    for text in turns:
        frame = model.parse({"text": text, "expect": expect, "now": now})
        values = {slot.name: value_of(slot) for slot in frame.slots if not slot.superseded}
        values = {name: value for name, value in values.items() if value is not None}
        if frame.intent in ("affirm", "deny") and booking.keys() == QUESTIONS.keys():
            said = "It is booked." if frame.intent == "affirm" else "I have dropped it."
            booking, expect = {}, None
        elif frame.intent == "book":
            booking |= {name: values[name] for name in QUESTIONS if name in values}
            if missing := [name for name in QUESTIONS if name not in booking]:
                said, expect = QUESTIONS[missing[0]], {"slots": missing[:1]}
            else:
                said = "{party_size} people on {day} at {time}, for {name}?".format(**booking)
                expect = {"intents": ["affirm", "deny"]}
        elif frame.intent == "order":
            said = f"One {values['dish']}." if "dish" in values else "Which dish?"
            expect = None if "dish" in values else {"slots": ["dish"]}
        elif frame.intent != "repeat":
            yield ANSWERS.get(frame.intent or "", f"Sorry, I did not get that. {said}")
            continue
        yield said


if __name__ == "__main__":
    for reply in call(load(sys.argv[1]), map(str.strip, sys.stdin)):
        print(reply, flush=True)
