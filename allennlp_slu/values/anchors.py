"""A request's `now` and `timezone`, as one moment."""

from datetime import date, datetime, time, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from allennlp_slu.errors import Refusal


def _zone(name: object) -> tzinfo:
    try:
        return ZoneInfo(name)  # type: ignore[arg-type]
    except (ZoneInfoNotFoundError, ValueError, TypeError, OSError):
        raise Refusal('`timezone` must be an IANA name, such as "Europe/Dublin".') from None


def anchor(now: object = None, timezone: object = None) -> datetime:
    """The zone is `timezone`, or else that of `now`, or else the machine's."""
    zone = timezone if timezone is None or isinstance(timezone, tzinfo) else _zone(timezone)
    try:
        moment = datetime.fromisoformat(now) if isinstance(now, str) else now
        if isinstance(moment, date) and not isinstance(moment, datetime):
            moment = datetime.combine(moment, time())
        if moment is not None and not (isinstance(moment, datetime) and 1000 < moment.year < 9000):
            raise ValueError
    except ValueError:
        raise Refusal('`now` must be in ISO 8601, such as "2026-03-20T19:30".') from None
    if moment is not None and moment.tzinfo is not None:
        return moment if zone is None else moment.astimezone(zone)
    if zone is None:
        from tzlocal import get_localzone

        zone = get_localzone()
    return datetime.now(zone) if moment is None else moment.replace(tzinfo=zone)
