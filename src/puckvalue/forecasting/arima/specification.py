"""The specification of an ARIMA fit: a fixed order, or the settings of automatic selection."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from puckvalue.exceptions import UsageError
from puckvalue.schema.validation import validate_choice

# The upper bound on each of p and q.
MAX_ARMA_ORDER = 5
MAX_DIFFERENCES = 2
CRITERIA = ("aic", "aicc", "bic")
SEARCH_METHODS = ("stepwise", "exhaustive")


@dataclass(frozen=True)
class ArimaSpecification:
    """If `order` is None it is selected per series, and so is `constant` if that is also None."""

    order: tuple[int, ...] | None = None
    constant: bool | None = None
    search: str = "stepwise"
    criterion: str = "aicc"

    def __post_init__(self) -> None:
        validate_choice("search", self.search, SEARCH_METHODS)
        validate_choice("criterion", self.criterion, CRITERIA)
        p, d, q = self.order or (0, 0, 0)
        if max(p, q) > MAX_ARMA_ORDER or d > MAX_DIFFERENCES:
            raise UsageError(
                f"order must have p and q at most {MAX_ARMA_ORDER} and d at most "
                f"{MAX_DIFFERENCES}; got {self.order}."
            )
        if self.constant and d > 1:
            raise UsageError(f"A constant requires d to be 0 or 1; got order {self.order}.")


def parse_specification(text: str) -> ArimaSpecification | None:
    """Parse "auto", the thesis's "best", "arima(1,0,0)", "1,0,0" or "arima(0,1,1)+drift"."""
    text = text.lower().replace(" ", "")
    if text in ("auto", "best"):
        return ArimaSpecification()
    if match := re.fullmatch(
        r"(?:arima)?[(\[]?(\d{1,9}),(\d{1,9}),(\d{1,9})[)\]]?(\+drift)?", text
    ):
        return ArimaSpecification(tuple(map(int, match.groups()[:3])), True if match[4] else None)
    return None


def parse_order(order: str | Sequence[int]) -> ArimaSpecification:
    is_sequence = isinstance(order, Sequence) and not isinstance(order, str)
    if parsed := parse_specification(",".join(map(str, order)) if is_sequence else str(order)):
        return parsed
    raise UsageError(
        f"order must be 'auto' or three non-negative integers (p, d, q); got {order!r}."
    )
