"""Headers, titles and caveats for the commands that list players."""

import polars as pl

from puckvalue.cli.options import GameOptions
from puckvalue.schema.expressions import IS_SKATER
from puckvalue.schema.seasons import format_season
from puckvalue.splits.selection import Selection
from puckvalue.storage import Run

# The analyst's names of the on-ice columns, for aligned text.
HEADERS = frozendict(
    cf_percentage="CF%",
    xgf_percentage="xGF%",
    gf_percentage="GF%",
    cf_per_60="CF/60",
    ca_per_60="CA/60",
    xgf_per_60="xGF/60",
    xga_per_60="xGA/60",
    gf_per_60="GF/60",
    ga_per_60="GA/60",
)
# By header, for aligned text.
NUMBER_FORMATS = frozendict(
    dict.fromkeys(("CF%", "xGF%", "GF%", "CF/60", "CA/60"), ".1f")
    | dict.fromkeys(("xGF/60", "xGA/60", "GF/60", "GA/60", "war", "war_lower", "war_upper"), "z.2f")
    | dict.fromkeys(("rating", "low", "high"), "+z.2f")
    | {"save_percentage": ".3f"}
)
GOALIE_COLUMNS = ("starts", "save_percentage", "goals_saved")
ON_ICE_MINUTES = (pl.col("on_ice_seconds") / 60).round().cast(pl.Int64).alias("minutes")


def get_headline_metric(run: Run) -> str:
    """Return `war`, or `direct` for a run by the published method or one stored without WAR."""
    return "war" if run.has_table("war") and run.settings["method"] != "published" else "direct"


def describe_selection(selection: Selection, games: GameOptions) -> str:
    """Return the seasons of `selection`, and the options that restrict them."""
    seasons = selection.appearances["season"].unique().sort()
    labels = dict.fromkeys(format_season(seasons[index]) for index in (0, -1))
    restrictions = {
        "for {}": games.team and games.team.upper(),
        "from {}": games.start_date,
        "to {}": games.end_date,
        "as of {}": games.as_of,
        "last {} games": games.last_games,
    }
    return ", ".join(
        [
            " to ".join(labels) + " playoffs" * games.playoffs,
            *(template.format(value) for template, value in restrictions.items() if value),
        ]
    )


def format_headers(table: pl.DataFrame) -> pl.DataFrame:
    return table.rename(dict(HEADERS), strict=False)


def describe_missing_lineups(selection: Selection) -> str | None:
    """Return a caveat if any skater's rating in the selected seasons has no on-ice part."""
    is_selected = pl.col("season").is_in(selection.appearances["season"].unique().implode())
    ratings = selection.run.scan("ratings").filter(IS_SKATER, is_selected)
    has_on_ice = ratings.select(pl.col("on_ice").is_not_null().all())
    if has_on_ice.collect().item():
        return None
    return (
        "Without the players on the ice, WAR and ratings rest on each player's own actions and "
        "do not allow for teammates or opponents."
    )
