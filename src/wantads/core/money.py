"""Money is whole millionths of the currency's unit."""

MICROS = 1_000_000


def format_money(micros: int) -> str:
    """Return `micros` as an amount with at least two decimal places.

    It never has exactly three, because those could be read as a group of thousands.
    """
    decimals = f"{micros % MICROS:06d}".rstrip("0").ljust(2, "0")
    if len(decimals) == 3:
        decimals += "0"
    return f"{micros // MICROS}.{decimals}"
