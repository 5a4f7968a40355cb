"""Convert between units as people write them. Pint is loaded only when two of them differ."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    import pint

_PREFIXES = {"", "nano", "micro", "milli", "centi", "deci", "hecto", "kilo", "mega", "giga", "tera"}
_PREFIXES |= {"kibi", "mebi", "gibi", "tebi"}
_SPELLINGS = {
    **{f"{size}b": f"{size.upper()}B".replace("K", "k") for size in "kmgt"},
    **{f"{size}bps": f"{size.upper()}bps".replace("K", "k") for size in "kmgt"},
    **{name.lower(): name for name in ("kW", "kWh", "W", "V", "Hz", "kHz", "MHz", "GHz", "mAh")},
    **{"c": "degC", "celsius": "degC", "f": "degF", "fahrenheit": "degF", "kph": "km/h"},
    **{"sqm": "m**2", "sqft": "ft**2", "m2": "m**2", "m3": "m**3", "kt": "knot", "kts": "knot"},
    **{"yrs": "year", "mo": "month", "wk": "week", "wks": "week", "quarter": "season"},
    **{"nautical miles": "nmi", "metric tons": "tonne", "fl oz": "floz", "annum": "year"},
    **{"Kb": "kbit", "Mb": "Mbit", "Gb": "Gbit"},
}
_POWERS = {"square": 2, "sq": 2, "cubic": 3}
_NOT_UNITS = {"micronit", "point", "bag", "pica", "count", "turn", "cycle", "link", "hand", "grade"}
"""Pint knows these, but in a document they are things that are counted."""
_SLACK = {"month": 0.02, "season": 0.02, "byte": 0.025, "ton": 0.13, "gallon": 0.21, "pint": 0.21}
"""How much a unit's size varies, with the calendar or the country."""
_WORKING_DAYS, _ROUNDING = 0.5, 0.005


@dataclass(frozen=True)
class Unit:
    """Such as "km" `per` "hour". Either may name things that are counted, or be empty."""

    name: str = ""
    per: str = ""

    def convert(self, number: float, into: "Unit") -> float | None:
        """The number in the other unit, or None if the two don't measure the same thing."""
        if self._is_spelt_like(into):
            return number
        (own, counted), (other, things) = self._read(), into._read()
        roots = {_registry().get_root_units(each, check_nonmult=False)[1] for each in (own, other)}
        if counted == things and len(roots) == 1:
            with suppress(TypeError):  # A temperature within a rate has no zero.
                return _registry().convert(float(number), own, other)
        return None

    def slack(self, other: "Unit") -> float:
        """The share by which a conversion between the two may be out."""
        if self._is_spelt_like(other):
            return 0
        if len({each.name.startswith(("working", "business")) for each in (self, other)}) > 1:
            return _WORKING_DAYS
        names = f"{self._read()[0]} {other._read()[0]}".split()
        found = (size for unit, size in _SLACK.items() for name in names if name.endswith(unit))
        return max(found, default=_ROUNDING)

    @property
    def time_power(self) -> float:
        """1 for a length of time, -1 for a speed or a frequency, and 0 for anything else."""
        dimensions = self._read()[0].dimensionality if self.name or self.per else {}
        power = cast(float, dimensions.get("[time]", 0))
        return power if power == -1 or len(dimensions) == power == 1 else 0

    def _is_spelt_like(self, other: "Unit") -> bool:
        return (singular(self.name), singular(self.per)) == (
            singular(other.name),
            singular(other.per),
        )

    def _read(self) -> tuple["pint.Unit", tuple[str, ...]]:
        """What Pint knows of it, and the names that it doesn't."""
        top, below, one = _unit(self.name), _unit(self.per), _registry().dimensionless
        parts = (self.name, top), (self.per, below)
        counted = tuple("" if known else singular(name) for name, known in parts)
        return (top or one) / below if below else top or one, counted


def is_unit(name: str) -> bool:
    return bool(name) and _unit(name) is not None


def singular(name: str) -> str:
    """A symbol keeps its case, which tells mW from MW."""
    return name if len(name) < 4 else name.lower().removesuffix("s").removesuffix("e")


@cache
def _unit(name: str) -> "pint.Unit | None":
    name = name.replace(".", "").lstrip("°º ")
    if spelling := _SPELLINGS.get(name) or _SPELLINGS.get(name.lower()):
        return _registry().Unit(spelling)
    first, _, rest = name.partition(" ")
    if rest or name.endswith(("²", "³")):
        power = _POWERS.get(first.lower(), 1) if rest else " ²³".index(name[-1]) + 1
        unit = _unit(rest or name[:-1])
        return _registry().Unit(unit**power) if unit else None
    for written in (name, name.lower()) if name.isalpha() else ():
        for prefix, unit_name, _ in _registry().parse_unit_name(written)[:1]:
            if prefix in _PREFIXES and prefix + unit_name not in _NOT_UNITS:
                return _registry().Unit(prefix + unit_name)
    return None


@cache
def _registry() -> "pint.UnitRegistry[Any]":
    import pint  # It takes half a second to load.

    registry: pint.UnitRegistry[Any] = pint.UnitRegistry()
    registry.define("season = 3 * month")
    return registry
