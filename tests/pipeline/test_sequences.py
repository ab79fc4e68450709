"""Sequences of commands lose nothing, and end in the tables of a fresh run."""

import itertools
import random
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from small_runs import FAST_OPTIONS, assert_same_tables, build_salaries, read_directory, write_game

import puckvalue as pv
from puckvalue.pipeline.amendments import add_salaries_to_run, evaluate_run

SEASONS = (2030, 2031)
OPERATIONS = ("run", "run_one_file", "add", "add", "salaries", "evaluate", "kill", "export")
# Step 0 is the commit point; later steps move the committed files.
MAX_KILL_STEP = 3


class SimulatedKill(BaseException):
    pass


class Workspace:
    """Applies operations to a run, and tracks what it must still hold."""

    def __init__(self, directory, generator):
        self.directory, self.out, self.generator = directory, directory / "out", generator
        self.game_numbers = itertools.count(1)
        self.paths = [self.write_game(season) for season in SEASONS * 3]
        self.cap_hits = {}
        self.scores = {}
        pv.run(self.paths, self.out, reward="win", **FAST_OPTIONS)

    def write_game(self, season=None):
        season = season or self.generator.choice(SEASONS)
        return write_game(self.directory / "games", next(self.game_numbers), season)

    def run(self):
        self.paths.append(self.write_game())
        pv.run(self.paths, self.out, report=False)

    def run_one_file(self):
        with pytest.raises(pv.UsageError, match="--add"):
            pv.run(self.write_game(), self.out, report=False)

    def add(self):
        self.paths.append(self.write_game())
        pv.run(self.paths[-1], self.out, add=True, report=False)

    def salaries(self):
        season = self.generator.choice(SEASONS)
        self.cap_hits[season] = self.generator.randint(1, 9) * 1e6
        add_salaries_to_run(self.out, build_salaries(season, self.cap_hits[season]))

    def evaluate(self):
        run = evaluate_run(self.out)
        self.scores = {name: run.table(name) for name in run.table("score_coverage")["table"]}

    def kill(self):
        path, steps = self.write_game(), itertools.count()
        kill_step = self.generator.randrange(MAX_KILL_STEP)

        def kill_at_step(move):
            def wrapper(source, target):
                # Saving a model also moves files, but only within the staging directory.
                if "staging" not in Path(target).parts and next(steps) >= kill_step:
                    raise SimulatedKill
                return move(source, target)

            return wrapper

        with pytest.MonkeyPatch.context() as patch, pytest.raises(SimulatedKill):
            for name in ("rename", "replace"):
                patch.setattr(Path, name, kill_at_step(getattr(Path, name)))
            pv.run(path, self.out, add=True, report=False)
        self.paths += [path] * (kill_step > 0)

    def export(self):
        with pytest.raises(pv.PuckvalueError, match="overwrite"):
            pv.export_run(pv.open_run(self.out), self.generator.choice(self.paths))

    def assert_nothing_is_lost(self):
        run = pv.open_run(self.out)
        assert_frame_equal(run.games.events, pv.read_games(self.paths).events)
        assert (run.model.method, run.model.reward) == ("published", "win")
        if self.cap_hits:
            assert dict(run.table("contracts").select("season", "cap_hit").rows()) == self.cap_hits
        for name, expected in self.scores.items():
            assert_frame_equal(run.table(name), expected)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_random_commands_lose_nothing_and_equal_fresh_run(seed, tmp_path):
    generator = random.Random(seed)
    workspace = Workspace(tmp_path, generator)
    for operation in generator.sample([*OPERATIONS, "salaries", "kill"], len(OPERATIONS) + 2):
        getattr(workspace, operation)()
        workspace.assert_nothing_is_lost()
    run = pv.open_run(workspace.out)
    salaries = pl.concat(itertools.starmap(build_salaries, workspace.cap_hits.items()))
    fresh_run = pv.run(
        workspace.paths, tmp_path / "fresh", model=run.model, salaries=salaries, report=False
    )
    assert_same_tables(run, fresh_run, [*workspace.scores, "score_coverage"])


@pytest.mark.slow
def test_adds_to_league_equal_fresh_run_with_report_and_keep_earlier_season(
    league, league_model, league_actions, tmp_path
):
    last_date = league.games.games["date"].max()
    paths = [tmp_path / "earlier.parquet", tmp_path / "last_night.parquet"]
    pv.write_events(league.games.filter(pl.col("date") < last_date), paths[0])
    pv.write_events(league.games.filter(date=last_date), paths[1])
    out, options = tmp_path / "out", {"model": league_model, "salaries": league.salaries}
    pv.run(paths[0], out, **options)
    first_season_paths = list(out.rglob(f"{league.games.seasons[0]}*"))
    inodes = [path.stat().st_ino for path in first_season_paths]
    run = pv.run(paths[1], out, add=True)
    assert {path.suffix for path in first_season_paths} == {".parquet", ".js"}
    assert [path.stat().st_ino for path in first_season_paths] == inodes
    assert_same_tables(run, pv.run(paths, tmp_path / "fresh", **options))
    assert read_directory(out / "report") == read_directory(tmp_path / "fresh" / "report")
    assert_frame_equal(run.table("actions"), league_actions, check_exact=True)
    assert pl.read_parquet(out / "actions.parquet").height == league_actions.height


@pytest.mark.slow
def test_add_with_ids_for_names_of_earlier_season_resolves_them(tmp_path):
    named_path = write_game(tmp_path, 1)
    pl.read_csv(named_path).with_columns(pl.col("^.*_(ID|id|Id)$").replace(102, None)).write_csv(
        named_path
    )
    assert pv.run(named_path, tmp_path / "out", **FAST_OPTIONS).games.players["player_id"].min() < 0
    later_path = write_game(tmp_path, 1, 2031)
    games = pv.run(later_path, tmp_path / "out", add=True, report=False).games
    assert games.players["player_id"].min() > 0
    assert_frame_equal(games.events, pv.read_games(named_path, later_path).events)
