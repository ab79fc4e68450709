"""The reader of a league's rules file."""

import os
from pathlib import Path

from puckvalue.io.files import load_document
from puckvalue.schema.league_rules import LeagueRules, load_nhl_rules, parse_league_rules
lazy from puckvalue.io.text import decode_text


def read_league_rules(path: str | os.PathLike[str] | None = None) -> LeagueRules:
    """Read a league's rules from a TOML file.

    Parameters
    ----------
    path : path, optional
        The file. By default, the NHL's rules, which ship with the package.

    Returns
    -------
    LeagueRules

    Raises
    ------
    InputError
        If the file cannot be read, or a key is unknown, missing or invalid. The message names
        the file and the key.
    """
    if path is None:
        return load_nhl_rules()
    content = load_document(Path(path).expanduser()).data
    return parse_league_rules(decode_text(content), str(path))
