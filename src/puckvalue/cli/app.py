"""Command registration, and the mapping from exceptions to exit statuses.

`--help` imports every command module, so those modules import heavy dependencies lazily.
"""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from io import TextIOWrapper

from cyclopts import App, CycloptsError, Parameter

from puckvalue.cli.commands import (
    backtest,
    check,
    comparables,
    compare,
    demo,
    evaluate,
    expiring,
    export,
    fetch,
    forecast,
    game,
    matches,
    offer,
    optimize,
    pay,
    player,
    predict,
    rank,
    report,
    roster,
    run,
    slump,
    standings,
    states,
    targets,
    trade,
    verdicts,
)
from puckvalue.cli.process import EXIT_BROKEN_PIPE, EXIT_INTERRUPTED
from puckvalue.cli.run_argument import rewrite_run_argument
from puckvalue.cli.terminal import display_progress, print_diagnostic
from puckvalue.exceptions import PuckvalueError

# A command returns its exit status, or None for 0.
COMMANDS: Mapping[str, Callable[..., int | None]] = {
    "backtest": backtest.run_backtest,
    "check": check.check_games,
    "comparables": comparables.list_comparables,
    "compare": compare.compare_players,
    "demo": demo.run_demo,
    "evaluate": evaluate.evaluate_models,
    "expiring": expiring.list_expiring_contracts,
    "export": export.export_tables,
    "fetch": fetch.fetch_seasons,
    "forecast": forecast.list_forecasts,
    "game": game.show_game,
    "matches": matches.list_matches,
    "offer": offer.show_offer,
    "optimize": optimize.show_best_roster,
    "pay": pay.show_salary_analysis,
    "player": player.show_player,
    "predict": predict.predict_game,
    "rank": rank.rank_players,
    "report": report.build_report,
    "roster": roster.list_roster,
    "run": run.run_pipeline,
    "slump": slump.list_slumps,
    "standings": standings.show_standings,
    "states": states.show_state,
    "targets": targets.list_targets,
    "trade": trade.show_trade,
    "verdicts": verdicts.list_verdicts,
}

app = App(
    name="puckvalue",
    help="Value ice hockey players from play-by-play. Start with `puckvalue demo`.",
    # Importing a Markdown renderer would double the run time of --help.
    help_format="plaintext",
    default_parameter=Parameter(negative_iterable=(), negative_none=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
for command_name, command_function in COMMANDS.items():
    app.command(command_function, name=command_name)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command in `arguments` (default: `sys.argv`) and return its exit status."""
    if isinstance(sys.stdout, TextIOWrapper):
        # A player name outside the terminal's encoding must not raise UnicodeEncodeError.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with display_progress():
            tokens = rewrite_run_argument(sys.argv[1:] if arguments is None else arguments)
            exit_status = app(tokens, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except BrokenPipeError:
        # The interpreter flushes stdout again at shutdown, which would raise a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return EXIT_BROKEN_PIPE
    except CycloptsError as error:
        return _report_error(f"{error} See --help.", exit_status=2)
    except PuckvalueError as error:
        return _report_error(str(error))
    except OSError as error:
        return _report_error(
            f"{error.filename}: {error.strerror}." if error.filename else str(error)
        )
    return exit_status or 0


def _report_error(message: str, exit_status: int = 1) -> int:
    print_diagnostic("puckvalue: " + " ".join(message.splitlines()))
    return exit_status
