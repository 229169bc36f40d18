"""Amounts as people type them: with a currency sign, grouped digits or a decimal comma.

The text of a `ValueError` from here continues a sentence about the cell: "is not a number".
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal

from wantads.core.money import MICROS
from wantads.core.remedies import Message, Remedy
from wantads.tables.read_options import DecimalMark

_LARGEST = 10**12
_AMOUNT = re.compile(
    r"(?P<before>[^\d.,()\-−]{0,5}?)\s*(?P<digits>[\d.,][\d.,'’\s]*(?:[eE][-+]?\d\d?)?)"
    r"(?:[-–]|\s*(?P<after>[^\d.,()\-]{1,5}\.?))?"
)
_GROUPED: dict[DecimalMark, re.Pattern[str]] = {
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
    """Return the digits and unit of `cell`, like ``("1.200,50", "€")``, or raise `ValueError`."""
    amount = _AMOUNT.fullmatch(cell)
    if not amount or not any(map(str.isdigit, amount["digits"])):
        negative = re.match(r"\D{0,5}[-−(]\D{0,5}\d", cell)
        raise ValueError("is negative" if negative else "is not a number")
    unit = (amount["after"] or amount["before"]).strip().upper()
    return re.sub(r"['’\s]", "", amount["digits"]), unit


def currencies_of(unit: str) -> set[str]:
    """Return the currencies that the sign or code `unit` may stand for, or raise `ValueError`."""
    if unit in _SIGNS:
        return set(_SIGNS[unit].split())
    if re.fullmatch("[A-Z]{3}", unit):
        return {unit}
    raise ValueError("is not an amount of money")


def _values_by_mark(digits: str) -> dict[DecimalMark, Decimal]:
    """Return what the digits mean under each decimal mark that fits them."""
    plain = {"point": digits.replace(",", ""), "comma": digits.replace(".", "").replace(",", ".")}
    return {mark: Decimal(plain[mark]) for mark, form in _GROUPED.items() if form.fullmatch(digits)}


def decimal_mark_in(cells: Iterable[str]) -> DecimalMark | None:
    """Return the decimal mark that `cells` settle on, or None if they settle on both or neither."""
    marks: set[DecimalMark] = set()
    for cell in cells:
        with suppress(ValueError):
            digits, _ = split_amount(cell)
            fitting = _values_by_mark(digits)
            if len(fitting) == 1:
                marks.update(fitting)
    return marks.pop() if len(marks) == 1 else None


def number_of(digits: str, mark: DecimalMark | None, whole: bool = False) -> Decimal:
    """Return the number that `digits` spell, using the decimal `mark` if it fits them.

    Raises:
        ValueError: They are not a number, could be two numbers, are too large, or have a fraction
            although the number must be `whole`.
    """
    fitting = _values_by_mark(digits)
    if mark in fitting:
        fitting = {mark: fitting[mark]}
    values = set(fitting.values())
    if whole and len(values) > 1:
        values = {max(values)}  # nobody counts to three decimal places
    if len(values) > 1:
        cause = f"could mean {min(values).normalize():f} or {max(values):f}"
        raise ValueError(Message(cause, Remedy.CHOOSE_DECIMAL_MARK))
    if not values:
        raise ValueError("is not a number")
    value = values.pop()
    if value >= _LARGEST:
        raise ValueError("is too large")
    if whole and value != int(value):
        raise ValueError("is not a whole number")
    return value


def micros_of(amount: Decimal) -> int:
    """Return `amount` in millionths, or raise `ValueError` if it has more than six decimals."""
    # A spreadsheet's 0.30000000000000004 is 0.30, but a true seventh decimal place would be lost.
    if abs(amount * MICROS - round(amount * MICROS)) > Decimal("0.001"):
        raise ValueError("has more than six decimal places")
    return round(amount * MICROS)
