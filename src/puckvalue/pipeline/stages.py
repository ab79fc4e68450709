"""The stages of a run, in dependency order. To add a stage or a table, declare it in `STAGES`."""

from puckvalue.pipeline.inputs import CORRECTIONS_TABLE, SALARIES_TABLE, select_playable_salaries
from puckvalue.pipeline.stage import (
    GAMES,
    MODEL,
    RULES,
    AnyStage,
    RunStage,
    SeasonStage,
    SequentialStage,
    StageInputs,
    Tables,
)
from puckvalue.preprocessing.coverage import compute_game_coverage
from puckvalue.schema.schedule import SCHEDULE_TABLE
lazy from puckvalue.contracts.tables import build_contract_tables
lazy from puckvalue.forecasting.forecast import forecast
lazy from puckvalue.player_ratings.player_tables import (
    PreparedSeason,
    build_season_tables,
    prepare_season,
)
lazy from puckvalue.player_ratings.projection import project_ratings
lazy from puckvalue.teams.in_game import compute_win_chances
lazy from puckvalue.teams.team_tables import (
    TeamSeason,
    build_season_team_tables,
    prepare_team_season,
)

GAME_COVERAGE_TABLE = "assembly/coverage"


def measure_coverage(inputs: StageInputs) -> Tables:
    return {GAME_COVERAGE_TABLE: compute_game_coverage(inputs.games)}


def value_actions(inputs: StageInputs) -> Tables:
    return {"actions": inputs.model.rate(inputs.games_without_lineups)}


def prepare_players(inputs: StageInputs) -> PreparedSeason:
    return prepare_season(inputs.games, inputs.read_table("actions"))


def rate_players(season: PreparedSeason, state: Tables | None) -> tuple[Tables, Tables]:
    return build_season_tables(state, season)


def prepare_teams(inputs: StageInputs) -> TeamSeason:
    actions, pregame_ratings = map(inputs.read_table, ("actions", "pregame_ratings"))
    schedule = inputs.get_table(SCHEDULE_TABLE)
    return prepare_team_season(inputs.games, actions, pregame_ratings, inputs.rules, schedule)


def rate_teams(season: TeamSeason, state: Tables | None) -> tuple[Tables, Tables]:
    return build_season_team_tables(state, season)


def replay_games(inputs: StageInputs) -> Tables:
    games, predictions = inputs.games_without_lineups, inputs.read_table("game_predictions")
    rules = inputs.rules.get_season(games.seasons[0])
    return {"win_chances": compute_win_chances(games, predictions, rules)}


def project_seasons(inputs: StageInputs) -> Tables:
    ratings = inputs.read_table("ratings")
    return {"projections": project_ratings(ratings, rules=inputs.rules)} if ratings.height else {}


def forecast_games(inputs: StageInputs) -> Tables:
    by_game = inputs.read_table("player_games")
    if by_game.is_empty():
        return {}
    playoffs = inputs.read_table("games")["is_playoff"].all()
    projections = inputs.get_table("projections")
    return {"forecasts": forecast(by_game, playoffs=playoffs, projections=projections)}


def value_contracts(inputs: StageInputs) -> Tables:
    salaries = select_playable_salaries(
        inputs.read_table(SALARIES_TABLE), inputs.read_table("games")
    )
    if salaries.is_empty():
        return {}
    return build_contract_tables(
        inputs.read_table("player_seasons"),
        inputs.read_table("ratings"),
        salaries,
        inputs.get_table(CORRECTIONS_TABLE),
        inputs.rules,
    )


STAGES: tuple[AnyStage, ...] = (
    SeasonStage(
        name="coverage",
        description="Checking coverage by season",
        packages=("preprocessing",),
        inputs=(GAMES,),
        outputs=(GAME_COVERAGE_TABLE,),
        compute=measure_coverage,
    ),
    SeasonStage(
        name="actions",
        description="Valuing actions by season",
        packages=("action_values",),
        inputs=(GAMES, MODEL),
        outputs=("actions",),
        compute=value_actions,
    ),
    SequentialStage(
        name="players",
        description="Rating players by season",
        packages=("attribution", "player_ratings"),
        inputs=(GAMES, "actions"),
        outputs=(
            "credits",
            "player_games",
            "player_seasons",
            "ratings",
            "pregame_ratings",
            "war",
            "game_war",
            "game_on_ice",
            "game_units",
            "pairs",
            "lines",
        ),
        prepare=prepare_players,
        compute=rate_players,
    ),
    RunStage(
        name="projections",
        description="Projecting players",
        packages=("player_ratings",),
        inputs=("ratings", RULES),
        outputs=("projections",),
        compute=project_seasons,
    ),
    SequentialStage(
        name="teams",
        description="Rating teams by season",
        packages=("player_ratings", "teams"),
        inputs=(GAMES, RULES, "actions", "pregame_ratings"),
        optional_inputs=(SCHEDULE_TABLE,),
        outputs=(
            "results",
            "team_games",
            "team_ratings",
            "game_predictions",
            "latest_lineups",
            "season_odds",
            "season_odds_history",
        ),
        prepare=prepare_teams,
        compute=rate_teams,
    ),
    SeasonStage(
        name="win_chances",
        description="Computing win probabilities by season",
        packages=("teams",),
        inputs=(GAMES, RULES, "game_predictions"),
        outputs=("win_chances",),
        compute=replay_games,
    ),
    RunStage(
        name="forecasts",
        description="Forecasting",
        packages=("forecasting",),
        inputs=("games", "player_games"),
        optional_inputs=("projections",),
        outputs=("forecasts",),
        compute=forecast_games,
    ),
    RunStage(
        name="contracts",
        description="Valuing contracts",
        packages=("contracts", "player_ratings"),
        inputs=("games", "player_seasons", "ratings", SALARIES_TABLE, RULES),
        optional_inputs=(CORRECTIONS_TABLE,),
        outputs=(
            "contracts",
            "verdicts",
            "contract_prices",
            "worth_by_year",
            "comparables",
            "pay_quantiles",
            "pay_bands",
            "pay_curves",
        ),
        compute=value_contracts,
    ),
)
