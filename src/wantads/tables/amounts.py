"""Amounts as people type them: with a currency sign, grouped digits or a decimal comma."""

import re
from collections.abc import Iterable
from decimal import Decimal

from wantads.core.money import MICROS
from wantads.tables.read_options import DecimalMark

_LARGEST = 10**12
_AMOUNT = re.compile(
    r"(?P<before>[^\d.,()\-−]{0,5}?)\s*(?P<digits>[\d.,][\d.,'’\s]*(?:[eE][-+]?\d\d?)?)"
    r"(?:[-–]|\s*(?P<after>[^\d.,()\-]{1,5}\.?))?"
)
_GROUPED = {
    "point": re.compile(r"(\d*|[1-9]\d{0,2}(,\d\d)*(,\d{3})+)(\.\d*)?([eE].*)?"),
    "comma": re.compile(r"(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?([eE].*)?"),
}
_SIGNS = {
    "$": "USD CAD AUD NZD SGD HKD MXN TWD ARS CLP COP",
    "US$": "USD",
    "C$": "CAD",
    "CA$": "CAD",
    "A$": "AUD",
    "R$": "BRL",
    "NT$": "TWD",
    "HK$": "HKD",
    "€": "EUR",
    "£": "GBP",
    "¥": "JPY CNY",
    "￥": "JPY CNY",
    "元": "CNY TWD",
    "₹": "INR",
    "RS.": "INR",
    "₩": "KRW",
    "₽": "RUB",
    "ZŁ": "PLN",
    "KČ": "CZK",
    "KR": "SEK NOK DKK ISK",
    "KR.": "SEK NOK DKK ISK",
}


def split_amount(cell: str) -> tuple[str, str]:
    """The digits and the unit, such as ``("1.200,50", "€")``."""
    found = _AMOUNT.fullmatch(cell)
    if not found or not any(map(str.isdigit, found["digits"])):
        negative = re.match(r"\D{0,5}[-−(]\D{0,5}\d", cell)
        raise ValueError("is negative" if negative else "is not a number")
    unit = (found["after"] or found["before"]).strip().upper()
    return re.sub(r"['’\s]", "", found["digits"]), unit


def currencies_of(unit: str) -> set[str]:
    """The currencies that a sign or a code may stand for."""
    if unit in _SIGNS:
        return set(_SIGNS[unit].split())
    if re.fullmatch("[A-Z]{3}", unit):
        return {unit}
    raise ValueError("is not an amount of money")


def readings(digits: str) -> dict[str, Decimal]:
    """What the digits mean under each decimal mark that fits them."""
    plain = {"point": digits.replace(",", ""), "comma": digits.replace(".", "").replace(",", ".")}
    return {mark: Decimal(plain[mark]) for mark, form in _GROUPED.items() if form.fullmatch(digits)}


def decimal_mark_in(cells: Iterable[str]) -> DecimalMark | None:
    """The mark that the cells settle on, if exactly one."""
    marks = set()
    for cell in cells:
        if (found := _AMOUNT.fullmatch(cell)) and any(map(str.isdigit, found["digits"])):
            fitting = readings(split_amount(cell)[0])
            marks |= set(fitting) if len(fitting) == 1 else set()
    if len(marks) != 1:
        return None
    return "point" if "point" in marks else "comma"


def number_of(digits: str, mark: DecimalMark | None, whole: bool = False) -> Decimal:
    fitting = readings(digits)
    if mark in fitting:
        fitting = {mark: fitting[mark]}
    values = set(fitting.values())
    if whole and len(values) > 1:
        values = {max(values)}  # nobody counts to three decimal places
    if len(values) > 1:
        raise ValueError(
            f"could mean {min(values).normalize():f} or {max(values):f}; "
            "set --decimal point or --decimal comma"
        )
    if not values:
        raise ValueError("is not a number")
    if (value := values.pop()) >= _LARGEST:
        raise ValueError("is too large")
    if whole and value != int(value):
        raise ValueError("is not a whole number")
    return value


def micros_of(amount: Decimal) -> int:
    # A spreadsheet's 0.30000000000000004 is 0.30, but a true seventh decimal place would be lost.
    if abs(amount * MICROS - round(amount * MICROS)) > Decimal("0.001"):
        raise ValueError("has more than six decimal places")
    return round(amount * MICROS)
