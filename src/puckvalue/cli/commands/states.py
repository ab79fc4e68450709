"""`puckvalue states`."""

lazy import polars as pl

import puckvalue as pv
from puckvalue.cli import options
from puckvalue.cli.terminal import print_diagnostic
lazy from puckvalue.action_values.published.companion import get_or_fit_published_model
lazy from puckvalue.cli.display import print_table


def show_state(
    *history: str,
    goal_diff: int = 0,
    manpower_diff: int = 0,
    period: int = 1,
    out: options.OutputDirectory = options.DEFAULT_OUTPUT_DIRECTORY,
    format: options.Format = "table",
) -> None:
    """Look up a state of the published model: its occurrence count, value and next events.

    Parameters
    ----------
    history
        The events since the whistle, each as type:side:zone, such as faceoff:home:offensive
        shot:home:offensive. The zone is the acting team's.
    goal_diff
        Home goals minus away goals.
    manpower_diff
        Home skaters minus away skaters.
    period
        1 to 3, 4 for overtime, 5 for a shootout.
    """
    run = pv.open_run(out)
    model = get_or_fit_published_model(run.model, run.read_games_without_lineups)
    state = model.state(goal_diff, manpower_diff, period, history)
    if state.matched_event_count < len(history):
        print_diagnostic(
            f"Unobserved history: showing its first {state.matched_event_count} events."
        )
    title = (
        f"Seen {state.support:,} times. Value ({model.reward}): "
        f"home {state.home_value:.4f}, away {state.away_value:.4f}. Next:"
    )
    table = state.next_events
    if format != "table":
        # A terminal state has no next event, but still needs one row for the state_ columns.
        table = (table if table.height else table.clear(1)).with_columns(
            state_support=pl.lit(state.support),
            state_home_value=pl.lit(state.home_value),
            state_away_value=pl.lit(state.away_value),
        )
    print_table(table, format, is_simulated=run.is_simulated, title=title)
