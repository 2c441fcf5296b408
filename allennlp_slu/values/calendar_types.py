"""The types that are read from a request's `now`: dates, times and intervals."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any, ClassVar

from allennlp_slu.values.english.dates import DATE, MONTHS, WEEKDAYS
from allennlp_slu.values.english.durations import DURATION
from allennlp_slu.values.english.moments import INTERVAL, MOMENT, Now
from allennlp_slu.values.english.numbers import NUMBER
from allennlp_slu.values.english.rules import Rules, one_of
from allennlp_slu.values.english.times import TIME
from allennlp_slu.values.quantities import GrammarType
from allennlp_slu.values.slot_type import one_among

_RELATIVE = re.compile(r"\b(?:now|in|ago|later|after|earlier|back|away|immediately|asap)\b")
# An impossible date is found whole, or "february" alone would be read from "february 30".
_LIKE_A_DATE = re.compile(
    rf"(?:(?:{one_of(WEEKDAYS)}) )?(?:(?:the )?\d\d?(?:th)? (?:of )?(?:{one_of(MONTHS)})"
    rf"|(?:{one_of(MONTHS)}) (?:the )?\d\d?(?:th)?|(?:the )?\d\d?th)(?: \d{{4}})?|tonight"
)


def _minutes(clock: Any) -> int:
    if not (match := re.fullmatch(r"([01]?\d|2[0-4]):([0-5]\d)", str(clock))):
        raise ValueError(f'`between` needs two times such as "11:00", and not {clock!r}')
    return 60 * int(match[1]) + int(match[2])


def _clock(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}"


def _iso(moment: datetime | None) -> str | None:
    return None if moment is None else moment.isoformat(timespec="seconds")


def _with_alternatives(value: str | None, other: str | None, **more: str) -> dict[str, Any]:
    return {
        "value": value,
        **more,
        **({"alternatives": sorted([value, other])} if value and other else {}),
    }


class CalendarType(GrammarType):
    rules: ClassVar[tuple[Rules[Any], ...]] = MOMENT, DATE, TIME, DURATION, NUMBER

    def __init__(self, *, prefer: str = "future", between: Sequence[str] | None = None) -> None:
        self._prefer = one_among("prefer", prefer, ["future", "past", "nearest"])
        if between is not None and (not isinstance(between, list | tuple) or len(between) != 2):
            raise ValueError('`between` must be two times, such as ["11:00", "23:00"]')
        self._between = between and (_minutes(between[0]), min(_minutes(between[1]), 24 * 60 - 1))

    def anchor(self, now: datetime) -> Now:
        month_first = self.language[3:] in ("US", "PH") if self.language[3:] else None
        return Now(now, self._prefer, month_first, self._between or None, (now.tzinfo, now.fold))


class Date(CalendarType, kind="date"):
    rules = DATE, DURATION, NUMBER

    def read(self, text: str, now: datetime) -> dict[str, Any] | None:
        at = self.anchor(now)
        days = DATE.read(text, at.day) or DATE.read(re.sub("^(?:in|during) ", "", text), at.day)
        if days is not None:
            other = None if days.other is None else days.other.isoformat()
            return _with_alternatives(days.start.isoformat(), other, grain=days.grain)
        # "Tonight" names a day, and "the evening" does not.
        moment = MOMENT.read(text, at) if re.search("night|morning|noon|evening", text) else None
        if moment and moment.day and moment.grain == "part":
            is_named = not re.fullmatch(r"(?:in |at )?(?:the )?(?!tonight)\w+", text)
            return {"value": moment.day.isoformat(), "grain": "day"} if is_named else None
        return None

    def is_found(self, text: str, now: datetime) -> bool:
        return bool(DATE.read(text, self.anchor(now).day) or _LIKE_A_DATE.fullmatch(text))


class Time(CalendarType, kind="time"):
    rules = TIME, DURATION, NUMBER

    def read(self, text: str, now: datetime) -> dict[str, Any] | None:
        at = self.anchor(now)
        if (clock := TIME.read(text)) is not None:
            value, *others = map(_clock, at.readings(clock))
            return _with_alternatives(value, next(iter(others), None))
        moment = MOMENT.read(text, at) if _RELATIVE.search(text) else None
        if moment and moment.start == moment.end and not (moment.day or moment.other):
            return {"value": f"{moment.start:%H:%M}"}
        return None

    def is_found(self, text: str, now: datetime) -> bool:
        """A day is left for a date to take."""
        has_day = re.search("tonight|this|^(?:at|in the|of) ", text)
        return not has_day and super().is_found(text, now)


class Interval(CalendarType, kind="interval"):
    rules = (INTERVAL, *CalendarType.rules)

    def read(self, text: str, now: datetime) -> dict[str, Any] | None:
        at = self.anchor(now)
        found = INTERVAL.read(text, at) or INTERVAL.read(text.removeprefix("in "), at)
        return found and {"kind": "interval", "from": _iso(found.start), "to": _iso(found.end)}

    def is_found(self, text: str, now: datetime) -> bool:
        is_framed = text.startswith(("at ", "on ", "for ", "around ", "about "))
        return not is_framed and bool(super().is_found(text, now) or _LIKE_A_DATE.fullmatch(text))


class Datetime(Interval, kind="datetime"):
    def read(self, text: str, now: datetime) -> dict[str, Any] | None:
        at = self.anchor(now)
        moment = MOMENT.read(text, at) or MOMENT.read(text.removeprefix("in "), at)
        if moment is None or moment.grain in ("part", "weekend"):
            return super().read(text, now)
        return _with_alternatives(_iso(moment.start), _iso(moment.other), grain=moment.grain)
