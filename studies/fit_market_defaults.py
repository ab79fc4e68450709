"""Regenerate the contract models' shipped defaults from a run of NHL seasons with their salaries.

    python studies/fit_market_defaults.py RUN_DIRECTORY

Each season gets a market model fitted on the contracts that began in it or earlier.
"""

import sys
from importlib.resources import files
from pathlib import Path

import polars as pl
from defaults_file import encode_rounded

from puckvalue.contracts.market import MarketModel
from puckvalue.contracts.market_defaults import DEFAULTS_FILE, PLAYER_GROUPS, ContractDefaults
from puckvalue.contracts.seasons import build_contract_seasons
from puckvalue.contracts.signings import find_signings
from puckvalue.player_ratings.projection import project_ratings

# Constants shared by every season's model use no season after this one.
LAST_DESIGN_SEASON = 2015


def estimate_error_correlation(ratings: pl.DataFrame) -> float:
    """Return the correlation of standardised projection errors one and two seasons ahead."""
    ratings = ratings.filter(pl.col("season") <= LAST_DESIGN_SEASON)
    # Projections are for seasons of the longest length in the table.
    actual = pl.col("war") / pl.col("team_games") * pl.max("team_games")
    outcomes = ratings.select("season", "player_id", actual=actual)
    errors = pl.concat(
        project_ratings(ratings, season, season_count=2)
        .join(outcomes, on=["season", "player_id"])
        .select(
            "player_id",
            origin=season,
            year=pl.col("season") - season,
            error=(pl.col("actual") - pl.col("war")) / (pl.col("war_upper") - pl.col("war_lower")),
        )
        for season in ratings["season"].unique().sort()[:-2]
    )
    pairs = errors.pivot("year", index=["origin", "player_id"], values="error").drop_nulls()
    return pairs.select(pl.corr("1", "2")).item()


def fit_market_model(signings: pl.DataFrame, last_season: int) -> MarketModel:
    """Fit on the summers through the one after `last_season`, then update toward that one."""
    model = MarketModel.fit(signings.filter(pl.col("season") <= last_season))
    return model.update(signings.filter(season=last_season))


def main(directory: Path) -> None:
    by_season, ratings, contracts = (
        pl.read_parquet(directory / f"{name}.parquet")
        for name in ("player_seasons", "ratings", "contracts")
    )
    seasons = build_contract_seasons(by_season, ratings, contracts)
    signings = find_signings(pl.concat(season.players for season in seasons), contracts)
    signings = signings.drop_nulls("new_term_years")
    models = {
        season + 1: {
            name: fit_market_model(signings.filter(is_member), season)
            for name, is_member in PLAYER_GROUPS.items()
        }
        for season in signings["season"].unique().sort()
    }
    defaults = ContractDefaults(models, estimate_error_correlation(ratings))
    path = Path(str(files("puckvalue.contracts") / DEFAULTS_FILE))
    path.write_bytes(encode_rounded(defaults, ".4g") + b"\n")
    print(f"Wrote {path}, from {signings.height:,} signings.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
