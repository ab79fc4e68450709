"""Small games with fictional players, in hockey_scraper's layout."""

import polars as pl

HOME = [101, 102, 103, 104, 105, 100]
AWAY = [201, 202, 203, 204, 205, 200]
SECOND_HOME_LINE = [111, 112, 113, 114, 115, 100]


def get_name(player_id):
    return None if player_id is None else f"PLAYER NUMBER{player_id}"


def build_row(
    event, period=1, seconds=0, team=None, zone=None, players=(), home=HOME, away=AWAY, **cells
):
    values = {
        "Period": period,
        "Event": event,
        "Description": "",
        "Seconds_Elapsed": float(seconds),
        "Strength": None,
        "Ev_Zone": zone,
        "Type": None,
        "Ev_Team": team,
        "xC": None,
        "yC": None,
    }
    for number, player in enumerate([*players, None, None, None][:3], start=1):
        values |= {f"p{number}_name": get_name(player), f"p{number}_ID": player}
    for side, lineup in (("home", home), ("away", away)):
        for slot, player in enumerate([*lineup, *[None] * 6][:6], start=1):
            values |= {f"{side}Player{slot}": get_name(player), f"{side}Player{slot}_id": player}
        goalie = next((player for player in lineup if player % 100 == 0), None)
        values |= {f"{side.title()}_Goalie": get_name(goalie), f"{side.title()}_Goalie_Id": goalie}
    return values | cells


def build_game(rows=None, number=20001, date="2030-10-05", home="HOM", away="AWY"):
    table = pl.DataFrame(rows or build_full_game(), infer_schema_length=None)
    game_columns = {"Game_Id": number, "Date": date, "Home_Team": home, "Away_Team": away}
    return table.select(
        *(pl.lit(value).alias(name) for name, value in game_columns.items()), pl.all()
    )


def build_full_game():
    """Home wins 2-1: an even-strength goal each, and a power-play goal by the second line."""
    short_handed = [201, 202, 204, 205, 200]
    return [
        build_row("PSTR"),
        build_row("FAC", 1, 0, "HOM", "Neu", [101, 201], xC=0, yC=0),
        build_row("SHOT", 1, 30, "HOM", "Off", [102], Type="WRIST SHOT", xC=-70, yC=5),
        build_row("BLOCK", 1, 50, "HOM", "Def", [204, 103], xC=-60, yC=0),
        build_row("GOAL", 1, 100, "HOM", "Off", [101, 102, 104], Type="TIP-IN", xC=-80, yC=-2),
        build_row("FAC", 1, 100, "AWY", "Neu", [201, 111], home=SECOND_HOME_LINE),
        build_row(
            "PENL", 1, 400, "AWY", "Def", [203, 112], SECOND_HOME_LINE, Type="Hooking(2 min)"
        ),
        build_row("FAC", 1, 400, "HOM", "Off", [111, 201], SECOND_HOME_LINE, short_handed),
        build_row("GOAL", 1, 450, "HOM", "Off", [112, 111], SECOND_HOME_LINE, short_handed),
        build_row("FAC", 1, 450, "HOM", "Neu", [101, 201]),
        build_row("PEND", 1, 1200),
        build_row("PSTR", 2),
        build_row("FAC", 2, 0, "AWY", "Neu", [201, 101]),
        build_row("GOAL", 2, 600, "AWY", "Off", [202], xC=-75, yC=10),
        build_row("FAC", 2, 600, "AWY", "Neu", [201, 101]),
        build_row("PEND", 2, 1200),
        build_row("PSTR", 3),
        build_row("FAC", 3, 0, "HOM", "Neu", [101, 201]),
        build_row("STOP", 3, 20, Description="ICING"),
        build_row("FAC", 3, 20, "AWY", "Off", [201, 101]),
        build_row("PEND", 3, 1200),
        build_row("GEND", 3, 1200, home=[], away=[]),
    ]
