"""Amounts of money as text."""

# A salary file without league rules is read as dollars.
CURRENCY_SYMBOLS = frozendict({None: "$", "USD": "$", "CAD": "C$", "EUR": "€", "GBP": "£"})


def format_money(amount: float, currency: str | None = None) -> str:
    """Return `amount` to three or four significant digits: $10.89M, $925k, $58.5k, SEK 9,500."""
    magnitude = abs(amount)
    if magnitude >= 999_500:
        digits = f"{magnitude / 1e6:,.2f}".removesuffix("0") + "M"
    elif magnitude >= 10_000:
        digits = f"{magnitude / 1e3:.3g}k"
    else:
        digits = f"{magnitude:,.0f}"
    sign = "-" if round(amount) < 0 else ""
    return sign + CURRENCY_SYMBOLS.get(currency, f"{currency} ") + digits
