"""Dates in their usual spellings, as days since 1970."""

import re
from datetime import datetime, timedelta

ORDERS = {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}

_EPOCH = datetime(1970, 1, 1)
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), start=1)
    for spelling in (name, name[:3], name[:4])
}
_CLOCK = re.compile(
    r"(?:T|:|,? {1,3})(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d{1,9})?))?"
    r" ?(?P<half>[ap]m)?(?: ?(?:Z|UTC|GMT|(?P<zone>[-+]\d\d):?(?P<zone_minute>\d\d)?))?$",
    re.IGNORECASE,
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? ", re.IGNORECASE)
_DAY = r"(?P<d>\d{1,2})(?:st|nd|rd|th)?"
_NAMED = r"(?P<m>[a-z]{3,9})\.?"
_YEAR = r"(?P<y>\d{4}|\d\d)"
_ONE_WAY = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<y>\d{4})(?P<gap>[-/.])(?P<m>\d{1,2}|[a-z]{3})(?P=gap)(?P<d>\d{1,2})",
        rf"{_DAY}\.?[-/ ]?{_NAMED}[-/, ]{{0,2}}{_YEAR}",
        rf"{_NAMED}[-/ ]{_DAY}[-/, ]{{1,2}}{_YEAR}",
        r"(?P<y>(?:19|20)\d\d)(?P<m>\d\d)(?P<d>\d\d)",
        r"(?P<y>(?:19|20)\d\d)[-/](?P<m>\d\d)",
        r"(?P<m>\d{1,2})[-/](?P<y>(?:19|20)\d\d)",
        rf"{_NAMED}[-/ ](?P<y>\d{{4}})",
        r"(?P<m>[a-z]{3})-(?P<y>\d\d)",  # How Excel shows a month.
    )
]
_ANY_ORDER = re.compile(r"(\d{1,2})([-/.])(\d{1,2})\2(\d{4}|\d\d)")


def parse_date(cell: str, order: str) -> float | None:
    """Days since 1970, or None if the cell is no date. `order` settles forms such as 01/02/03."""
    if not 6 <= len(cell) <= 60:
        return None
    clock = _CLOCK.search(cell)
    text = _WEEKDAY.sub("", cell[: clock.start()] if clock else cell)
    if numeric := _ANY_ORDER.fullmatch(text):
        parts = dict(zip(order, numeric.group(1, 3, 4), strict=True))
    elif named := next(filter(None, (form.fullmatch(text) for form in _ONE_WAY)), None):
        parts = named.groupdict()
    else:
        return None
    year = int(parts["y"])
    if len(parts["y"]) <= 2:
        year += 2000 if year < 50 else 1900
    try:
        month = _MONTHS.get(parts["m"].lower()) or int(parts["m"])
        moment = datetime(year, month, int(parts.get("d", 1)))
    except ValueError:
        return None
    return (moment - _EPOCH + _time_of_day(clock)) / timedelta(days=1)


def likely_orders(cells: list[str]) -> list[str]:
    """The orders worth trying. Only with dashes or dots is a two-digit year ever written first."""
    forms = [form for cell in cells if (form := _ANY_ORDER.match(cell))]
    if not forms:
        return ["dmy"]
    year_first = all(len(form[4]) == 2 and len(form[1]) == 2 and form[2] == "-" for form in forms)
    return ["dmy", "mdy", "ymd"] if year_first else ["dmy", "mdy"]


def _time_of_day(clock: re.Match[str] | None) -> timedelta:
    if clock is None:
        return timedelta()
    hour, minute = int(clock["hour"]), int(clock["minute"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"].lower() == "pm" else 0)
    if clock["zone"]:
        hour -= int(clock["zone"])
        minute -= int(clock["zone"][0] + (clock["zone_minute"] or "0"))
    return timedelta(hours=hour, minutes=minute, seconds=float(clock["second"] or 0))
