"""Asks a trained model a few things: python examples/quickstart.py runs/quickstart"""

import sys

import allennlp_slu

UTTERANCES = [
    "switch the kitchen lamp on",
    "play some Ella Fitzgerald in the bedroom",
    "is it going to rain in Dublin tomorrow?",
    "wake me at 6:15 on Friday",
    "we have run out of pasta",
    "who won the battle of Hastings",
]

model = allennlp_slu.load(sys.argv[1])
for text in UTTERANCES:
    frame = model.parse(text)
    slots = "".join(f"  {slot.name}={slot.value!r}" for slot in frame.slots)
    if frame.intent is None:
        print(
            f"\n{text}\n    no intent: this is unlike the training data (scope {frame.scope:.2f})"
        )
    else:
        print(f"\n{text}\n    {frame.intent} ({frame.intents[0].confidence:.2f}){slots}")
