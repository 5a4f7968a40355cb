"""A cell's text as a number with its unit, however the number is spelled."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from autohop.documents.tables.dates import YEARLESS

Mark = Literal[".", ","]
"""A decimal mark."""

SIGN = r"(?:[A-Z]{0,2}\$|[£€¥₹₩₽₺₪₦₱₫₴฿￥])"
CODE = (
    "(?:USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|NZD|HKD|SGD|TWD|KRW|INR|PKR|IDR|MYR|THB|PHP|VND|SEK"
    "|NOK|DKK|ISK|PLN|CZK|HUF|RON|BGN|RUB|UAH|TRY|ILS|AED|SAR|QAR|EGP|ZAR|NGN|KES|BRL|MXN|ARS"
    "|CLP|COP)"
)
"""Of a currency. Any three capitals would also take "ISO 9001" for an amount."""
CURRENCY = re.compile(
    rf"{SIGN}|{CODE}|(?:[kK]r|S?Fr|Rs|Rp|RM|K[sS]h|zł|Kč|Ft|lei|руб)\.?|R(?=\s)|S/|円|元"
)
DIGITS = 15
"""That a float holds. A longer number is somebody's account or card."""
_GAPS = r"'’\s"
_AMOUNT = re.compile(
    rf"""(?P<first>[-−–+(])?\s*(?P<before>{CURRENCY.pattern})?\s*(?P<second>[-−–+(])?\s*
        (?P<digits>\d(?:[\d.,{_GAPS}]*\d)?|[.,]\d+)(?:[eE](?P<power>[-+]\d\d?))?
        (?:[.,/][-–—]+|\.(?!\S))?(?P<closed>\s*\)|[-−](?![^\W\d]))?\s*
        (?P<times>(?:[kKmM]|MM|[mb]n|B|[tT]housand|[mMbB]illion)(?![^\W\d]|[/²³]))?\s*
        (?P<after>(?![⁰¹²³⁴-⁹¼-¾])[^\d\s().,*\-−–]{{1,12}}(?:\.|(?<=\ m)[23])?)?
        \s*(?P<last>[-−)])?\**""",
    re.VERBOSE,
)
_PLAIN: dict[int, int | None] = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
_PLAIN |= dict.fromkeys([0x200E, 0x200F, *range(0x202A, 0x202F)])
"""Makes full-width characters narrow, and drops the marks of the writing's direction."""
_POWERS = {"k": 3, "t": 3, "m": 6, "b": 9}
_GROUPING: dict[Mark, Mark] = {".": ",", ",": "."}
_SPELLINGS: dict[Mark, re.Pattern[str]] = {
    mark: re.compile(
        rf"(?:[1-9]\d{{0,2}}(?:[{other}{_GAPS}]\d{{3}})+|[1-9]\d?(?:[{other}]\d\d)+[{other}]\d{{3}}"
        rf"|(?!0)\d{{1,{DIGITS}}}|0?)(?:[{mark}]\d+)?"
    )
    for mark, other in _GROUPING.items()
}


@dataclass(frozen=True, slots=True)
class Amount:
    """A number in a cell, with its unit.

    `readings` has its value with each decimal mark that its digits allow. A code such as 007 has
    none. `times` is a multiplier such as "k", which the readings include.
    """

    readings: dict[Mark, float]
    unit: str = ""
    times: str = ""
    digits: str = ""

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.readings.values())) > 1


def amount(text: str) -> Amount | None:
    """The amount that a cell holds, if it holds one and nothing else."""
    plain = text.translate(_PLAIN).strip().removeprefix("'").strip('="')
    if not (found := _AMOUNT.fullmatch(plain)) or YEARLESS.fullmatch(plain):
        return None
    before, after, times = found["before"] or "", found["after"] or "", found["times"] or ""
    signs = "".join((found[at] or "").strip() for at in ("first", "second", "closed", "last"))
    if signs not in ("", "+", "-", "−", "–", "()"):
        return None
    if times in ("m", "B", "MM") and not CURRENCY.fullmatch(before or after):
        times, after = "", f"{times} {after}".strip()  # Metres, say, and not millions.
    power = int(found["power"] or 0) + _POWERS.get(times[:1].lower(), 0)
    size = Decimal(-1 if signs.strip("+") else 1).scaleb(power)
    digits = found["digits"]
    readings = {
        mark: float(Decimal(re.sub(rf"[^\d{mark}]", "", digits).replace(",", ".")) * size)
        for mark, spelling in _SPELLINGS.items()
        if spelling.fullmatch(digits)
    }
    return Amount(readings, f"{before} {after}".strip().rstrip("."), times, digits)
