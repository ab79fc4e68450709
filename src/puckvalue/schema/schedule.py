"""The table of scheduled games."""

import polars as pl

# The name under which a run stores its schedule.
SCHEDULE_TABLE = "inputs/schedule"
SCHEDULE = pl.Schema(
    {
        # Negative for a game whose source gives no id.
        "game_id": pl.Int64,
        "date": pl.Date,
        "home_team": pl.String,
        "away_team": pl.String,
    }
)
