"""Normalisation of player names, team codes and positions across sources."""

import re
import unicodedata

import polars as pl

_TEAM_CODES = {"L.A": "LAK", "N.J": "NJD", "S.J": "SJS", "T.B": "TBL"}
_TEAM_CODES |= {code.replace(".", ""): team for code, team in _TEAM_CODES.items()}

# Letters that have no Unicode decomposition into a base letter and a combining mark.
_BASE_LETTERS = str.maketrans({"ø": "o", "æ": "ae", "ł": "l", "đ": "d", "ð": "d"})


def normalize_team_code(code: pl.Expr) -> pl.Expr:
    """Return the three-letter league code. A relocated team keeps the code of that season."""
    text = code.str.normalize("NFKC").str.strip_chars().str.strip_chars_end(".")
    return text.str.to_uppercase().replace(_TEAM_CODES)


def normalize_position(position: pl.Expr) -> pl.Expr:
    """Map values such as C, LW, "LD/RD", "Right Wing" or "Goalie" to F, D or G; others to null."""
    text = position.cast(pl.String).str.strip_chars().str.to_uppercase()
    return (
        pl.when(text.str.contains("^G"))
        .then(pl.lit("G"))
        .when(text.str.contains(r"^(L|R|LEFT |RIGHT )?D"))
        .then(pl.lit("D"))
        .when(text.str.contains("^[CLRFW]"))
        .then(pl.lit("F"))
    )


def normalize_detailed_position(position: pl.Expr) -> pl.Expr:
    """Map the first position listed to C, LW, RW, D or G. "F" and "W" become null."""
    text = position.cast(pl.String).str.strip_chars().str.to_uppercase()
    group = normalize_position(position)
    forward = text.str.head(1).replace_strict({"C": "C", "L": "LW", "R": "RW"}, default=None)
    return pl.when(group == "F").then(forward).otherwise(group)


def normalize_handedness(hand: pl.Expr) -> pl.Expr:
    """Map values such as "Left" or "r" to L or R; others to null."""
    text = hand.cast(pl.String).str.strip_chars().str.to_uppercase()
    return text.str.extract(r"^(L|R)(?:EFT|IGHT|H)?\b")


def normalize_name(name: str) -> str:
    """Return the case-folded words without diacritics: "ryan o reilly" for "RYAN.O'REILLY".

    Derived player ids hash this result, so it must not change. In particular it does not
    transliterate: Cyrillic, "þ" and "œ" are preserved. Matching uses `transliterate_name`.
    """
    letters = unicodedata.normalize("NFKD", name.casefold().translate(_BASE_LETTERS))
    unaccented = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(re.findall(r"[^\W_]+", unaccented))


def format_display_name(name: str) -> str:
    """Convert an upper-case name to title case, with McX and MacX; keep any other name's case."""
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not name.isupper():
        return name
    title_case = re.sub(r"\w+", _capitalize_word, name)
    return re.sub(
        r"(\bMc|(?<= )Mac(?=[^h\W]\w{3}))(\w)",
        lambda match: match[1] + match[2].upper(),
        title_case,
    )


def _capitalize_word(word: re.Match[str]) -> str:
    is_initials = word.start() == 0 and re.fullmatch("[^AEIOUY]{2}", word[0])
    return word[0] if is_initials else word[0].capitalize()


def format_clock() -> pl.Expr:
    """Format `period_seconds` as MM:SS."""
    clock = pl.col("period_seconds").cast(pl.Int32)
    minutes, seconds = clock // 60, clock % 60
    return pl.format("{}:{}", *(part.cast(pl.String).str.zfill(2) for part in (minutes, seconds)))
