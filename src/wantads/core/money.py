"""Money is whole millionths of the currency's unit."""

MICROS = 1_000_000


def format_money(micros: int) -> str:
    """At least two decimal places, and never exactly three, which could be read as thousands."""
    decimals = f"{micros % MICROS:06d}".rstrip("0").ljust(2, "0")
    return f"{micros // MICROS}.{decimals}{'0' * (len(decimals) == 3)}"
