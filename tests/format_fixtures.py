"""One small game with fictional players, written in each external format.

A jersey number is the last two digits of the player id, and ids ending in 00 are goalies.
"""

import json
from typing import NamedTuple

import polars as pl

GAME_ID = 2030020001
DATE = "2030-10-05"
TEAMS = {"home": "HOM", "away": "A.W"}
TEAM_IDS = {"home": 1, "away": 2}
OPPOSITE_SIDE = {"home": "away", "away": "home"}
FIRST_LINE = [101, 102, 103, 104, 105]
SECOND_LINE = [111, 112, 113, 114, 115]
AWAY = [201, 202, 203, 204, 205]
PLAYERS = [100, *FIRST_LINE, *SECOND_LINE, 200, *AWAY]
# (player_id, period, start_seconds, end_seconds). 203 serves a penalty from 6:40 to 7:30.
SHIFTS = [
    *((player_id, 1, *span) for player_id in FIRST_LINE for span in [(0, 100), (450, 1200)]),
    *((player_id, 1, 100, 450) for player_id in SECOND_LINE),
    *((player_id, 1, 0, 1200) for player_id in [100, 200, *AWAY] if player_id != 203),
    *((203, 1, *span) for span in [(0, 400), (450, 1200)]),
    *(
        (player_id, period, 0, 1200)
        for player_id in [100, 200, *FIRST_LINE, *AWAY]
        for period in (2, 3)
    ),
]


class Play(NamedTuple):
    """An event in the common schema. The home team attacks toward negative x in every period."""

    type: str
    period: int
    seconds: int
    side: str | None = None
    zone: str | None = None
    player: int | None = None
    opponent: int | None = None
    assists: tuple = ()

    @property
    def x_feet(self):
        attacking_x = {"offensive": 70, "neutral": 0, "defensive": -70}.get(self.zone)
        return attacking_x and attacking_x * (-1 if self.side == "home" else 1)

    def get_on_ice(self, side):
        time_seconds = self.seconds + (0.5 if self.type == "faceoff" or not self.seconds else -0.5)
        players = [
            player_id
            for player_id, period, start, end in SHIFTS
            if period == self.period and start < time_seconds < end
        ]
        return sorted(player_id for player_id in players if get_side(player_id) == side)


PLAYS = [
    Play("period_start", 1, 0),
    Play("faceoff", 1, 0, "home", "neutral", 101, 201),
    Play("shot", 1, 30, "home", "offensive", 102),
    Play("blocked_shot", 1, 50, "away", "defensive", 204, 103),
    Play("hit", 1, 60, "away", "defensive", 205, 105),
    Play("goal", 1, 100, "home", "offensive", 101, None, (102, 104)),
    Play("faceoff", 1, 100, "away", "neutral", 201, 111),
    Play("penalty", 1, 400, "away", "defensive", 203, 112),
    Play("faceoff", 1, 400, "home", "offensive", 111, 201),
    Play("missed_shot", 1, 410, "home", "offensive", 113),
    Play("hit", 1, 420, "home", "offensive", 114, 202),
    Play("hit", 1, 430, "home", "offensive", 115, 202),
    Play("goal", 1, 450, "home", "offensive", 112, None, (111,)),
    Play("faceoff", 1, 450, "home", "neutral", 101, 201),
    Play("period_end", 1, 1200),
    Play("period_start", 2, 0),
    Play("faceoff", 2, 0, "away", "neutral", 201, 101),
    Play("shot", 2, 300, "home", "offensive", 103),
    Play("giveaway", 2, 590, "home", "defensive", 104),
    Play("goal", 2, 600, "away", "offensive", 202),
    Play("faceoff", 2, 600, "away", "neutral", 201, 101),
    Play("period_end", 2, 1200),
    Play("period_start", 3, 0),
    Play("faceoff", 3, 0, "home", "neutral", 101, 201),
    Play("shot", 3, 10, "away", "offensive", 203),
    Play("stoppage", 3, 20),
    Play("faceoff", 3, 20, "away", "offensive", 201, 101),
    Play("period_end", 3, 1200),
    Play("game_end", 3, 1200),
]
CODES = dict(
    zip(
        "period_start faceoff shot blocked_shot hit goal penalty missed_shot giveaway "
        "period_end stoppage game_end".split(),
        "PSTR FAC SHOT BLOCK HIT GOAL PENL MISS GIVE PEND STOP GEND".split(),
        strict=True,
    )
)


def get_side(player):
    return "home" if player < 200 else "away"


def get_name(player):
    return player and "Kim " + "".join("abcdefghij"[int(digit)] for digit in str(player)).title()


def get_position(player):
    return {0: "G", 4: "D", 5: "D"}.get(player % 10, "C")


def format_clock(seconds):
    return f"{seconds // 60:02}:{seconds % 60:02}"


def pad_with_nulls(items, length):
    return [*items, *[None] * length][:length]


def build_api_plays(plays=PLAYS, score=(2, 1), get_name=get_name):
    roles = {
        "faceoff": ("winningPlayerId", "losingPlayerId"),
        "hit": ("hittingPlayerId", "hitteePlayerId"),
        "blocked_shot": ("blockingPlayerId", "shootingPlayerId"),
        "penalty": ("committedByPlayerId", "drawnByPlayerId"),
        "goal": ("scoringPlayerId", "assist1PlayerId", "assist2PlayerId"),
        "giveaway": ("playerId",),
    }

    def build_row(play):
        owner = OPPOSITE_SIDE[play.side] if play.type == "blocked_shot" else play.side
        participants = filter(None, [play.player, play.opponent, *play.assists])
        details = dict(zip(roles.get(play.type, ["shootingPlayerId"]), participants, strict=False))
        if owner:
            details |= {"eventOwnerTeamId": TEAM_IDS[owner], "zoneCode": play.zone[0].upper()}
            details |= {"xCoord": play.x_feet, "yCoord": 0}
        home_skaters, away_skaters = (len(play.get_on_ice(side)) - 1 for side in TEAMS)
        return {
            "typeDescKey": "shot-on-goal" if play.type == "shot" else play.type.replace("_", "-"),
            "periodDescriptor": {"number": play.period, "periodType": "REG"},
            "timeInPeriod": format_clock(play.seconds),
            "situationCode": f"1{away_skaters}{home_skaters}1",
            "details": details | ({"duration": 2} if play.type == "penalty" else {}),
        }

    feed = {"id": GAME_ID, "gameDate": DATE, "plays": list(map(build_row, plays))}
    for side, goals in zip(TEAMS, score, strict=True):
        feed[f"{side}Team"] = {"id": TEAM_IDS[side], "abbrev": TEAMS[side], "score": goals}
    feed["rosterSpots"] = [
        {
            "playerId": player_id,
            "teamId": TEAM_IDS[get_side(player_id)],
            "sweaterNumber": player_id % 100,
        }
        | {"positionCode": get_position(player_id), "firstName": {"default": "Kim"}}
        | {"lastName": {"default": get_name(player_id)[4:]}}
        for player_id in PLAYERS
    ]
    return json.dumps(feed)


def build_api_shifts(shifts=SHIFTS):
    rows = [
        {
            "gameId": GAME_ID,
            "playerId": player_id,
            "typeCode": 517,
            "period": period,
            "shiftNumber": 1,
        }
        | {
            "startTime": format_clock(start),
            "endTime": format_clock(end),
            "duration": format_clock(end - start),
        }
        for player_id, period, start, end in shifts
    ]
    return json.dumps({"data": rows, "total": len(rows)})


def get_ice_time(player):
    return sum(end - start for player_id, _, start, end in SHIFTS if player_id == player)


def build_statsapi_feed(plays=PLAYS):
    roles = {
        "faceoff": ("Winner", "Loser"),
        "hit": ("Hitter", "Hittee"),
        "blocked_shot": ("Blocker", "Shooter"),
        "penalty": ("PenaltyOn", "DrewBy"),
        "goal": ("Scorer", "Assist", "Assist"),
    }

    def build_row(play):
        participants = filter(None, [play.player, play.opponent, *play.assists])
        pairs = zip(participants, roles.get(play.type, ["Shooter"]), strict=False)
        return {
            "result": {"eventTypeId": play.type.upper().replace("STOPPAGE", "STOP")}
            | ({"penaltyMinutes": 2} if play.type == "penalty" else {}),
            "about": {"period": play.period, "periodTime": format_clock(play.seconds)},
            "coordinates": {"x": play.x_feet, "y": 0} if play.side else {},
            "team": {"id": TEAM_IDS.get(play.side)},
            "players": [
                {"player": {"id": player_id}, "playerType": role} for player_id, role in pairs
            ],
        }

    def build_player_stats(player_id):
        counts = {
            "timeOnIce": format_clock(get_ice_time(player_id)),
            "goals": int(player_id in (101, 112, 202)),
        }
        stats = {"skaterStats" if player_id % 100 else "goalieStats": counts | {"plusMinus": 0}}
        person = {"id": player_id, "fullName": get_name(player_id)}
        return {"person": person, "position": {"code": get_position(player_id)}, "stats": stats}

    box = {
        side: {
            "players": {
                f"ID{player_id}": build_player_stats(player_id)
                for player_id in PLAYERS
                if get_side(player_id) == side
            }
        }
        for side in TEAMS
    }
    game = {
        "teams": {side: {"id": TEAM_IDS[side], "abbreviation": TEAMS[side]} for side in TEAMS},
        "datetime": {"dateTime": "2030-10-06T02:30:00Z"},
    }
    live = {"plays": {"allPlays": list(map(build_row, plays))}, "boxscore": {"teams": box}}
    return json.dumps({"gamePk": GAME_ID, "gameData": game, "liveData": live})


def build_html_page(title, body, header="Saturday, October 5, 2030</td><td>Game 0001"):
    return (
        f"<html><head><title>{title}</title></head><body>"
        '<table><tr><td style="font-size: 40px">1</td><td>'
        f'<table id="GameInfo"><tr><td>{header}</td><td>Final</td></tr></table>'
        f'</td><td style="font-size: 40px">2</td></tr></table><table>{body}</table></body></html>'
    )


def describe_play(play):
    def describe_player(player_id):
        return f"{TEAMS[get_side(player_id)]} #{player_id % 100} {get_name(player_id)[4:].upper()}"

    if not play.side:
        return "ICING" if play.type == "stoppage" else "&nbsp;"
    zone, player = f"{play.zone[:3].title()}. Zone", describe_player(play.player)
    team, _, number_and_name = player.partition(" ")
    opponent = play.opponent and describe_player(play.opponent)
    away_player, home_player = (opponent, player) if play.side == "home" else (player, opponent)
    assists = "; ".join(describe_player(player_id)[4:] + "(1)" for player_id in play.assists)
    return {
        "faceoff": f"{team} won {zone} - {away_player} vs {home_player}",
        "shot": f"{team} ONGOAL - {number_and_name}, Wrist, {zone}, 20 ft.",
        "blocked_shot": f"{opponent} BLOCKED BY  {player}, Slap, {zone}",
        "hit": f"{player} HIT {opponent}, {zone}",
        "goal": f"{player}(1), Snap, {zone}, 20 ft." + (assists and f"<br>Assists: {assists}"),
        "penalty": f"{player}&nbsp;Hooking(2 min), {zone} Drawn By: {opponent}",
        "missed_shot": f"{player}, Wrist, Wide of Net, {zone}, 20 ft.",
        "giveaway": f"{team}&nbsp;GIVEAWAY - {number_and_name}, {zone}",
    }[play.type]


def build_html_plays(get_name=get_name, **header):
    titles = {"G": "Goalie", "D": "Defense", "C": "Center"}

    def build_on_ice_cell(play, side):
        return "".join(
            f'<table><tr><td><font title="{titles[get_position(player_id)]} - '
            f'{get_name(player_id).upper()}">{player_id % 100}</font></td></tr></table>'
            for player_id in play.get_on_ice(side)
        )

    rows = [f'<td class="heading + bborder">{TEAMS[side]} On Ice</td>' for side in ("away", "home")]
    for number, play in enumerate(PLAYS, start=1):
        cells = [
            number,
            play.period,
            "EV",
            f"{format_clock(play.seconds)}<br>0:00",
            CODES[play.type],
        ]
        cells += [
            describe_play(play),
            build_on_ice_cell(play, "away"),
            build_on_ice_cell(play, "home"),
        ]
        rows += [
            '<tr class="evenColor">',
            *(f'<td class=" + bborder">{cell}</td>' for cell in cells),
        ]
    return build_html_page("Play By Play", r"\n".join(rows), **header)


def build_html_shifts(side):
    rows = []
    for player in (player_id for player_id in PLAYERS if get_side(player_id) == side):
        rows.append(
            f'<tr><td class="playerHeading">{player % 100} {get_name(player)[4:]}, KIM</td>'
        )
        for _, period, start, end in (shift for shift in SHIFTS if shift[0] == player):
            cells = [
                1,
                period,
                f"{format_clock(start)} / 0:00",
                f"{format_clock(end)} / 0:00",
                format_clock(end - start),
            ]
            rows += ["<tr>", *(f"<td>{cell}</td>" for cell in cells), "</tr>"]
    return build_html_page(f"Time On Ice Report {side.title()} Team", r"\n".join(rows))


def build_html_roster():
    rows = []
    for side in ("away", "home"):
        rows.append("<tr><td>#</td><td>Pos</td><td>Name</td>")
        rows += [
            f"<tr><td>{player_id % 100}</td><td>{get_position(player_id)}</td>"
            f"<td>{get_name(player_id).upper()}  (A)</td>"
            for player_id in PLAYERS
            if get_side(player_id) == side
        ]
    return build_html_page("Playing Roster", r"\n".join(rows))


def _build_table(build_row):
    return pl.DataFrame(
        [build_row(slot, play) for slot, play in enumerate(PLAYS)], infer_schema_length=None
    )


def _build_on_ice_cells(play, format_player, suffix="", with_goalie=False):
    cells = {}
    for side in TEAMS:
        goalie, *skaters = play.get_on_ice(side)
        slots = pad_with_nulls([goalie] * with_goalie + skaters, 7)
        cells |= {
            f"{side}_on_{slot}{suffix}": player_id and format_player(player_id)
            for slot, player_id in enumerate(slots, start=1)
        }
        cells[f"{side}_goalie{suffix}"] = format_player(goalie)
    return cells


def build_hockeyr_table(is_sportsdataverse=False):
    def get_dotted_name(player_id):
        return player_id and get_name(player_id).replace(" ", ".")

    def build_row(number, play):
        participants, side = [play.player, *filter(None, [play.opponent, *play.assists])], play.side
        if play.type == "blocked_shot":
            participants, side = (
                participants[::-1],
                side if is_sportsdataverse else OPPOSITE_SIDE[side],
            )
        cells = {
            "game_id": GAME_ID,
            "game_date": DATE,
            "event_idx": number,
            "x": play.x_feet,
            "y": 0,
        }
        cells |= {"event_type": play.type.upper(), "event_team_type": side, "secondary_type": None}
        cells |= {"period": play.period, "period_seconds": play.seconds}
        for slot, player_id in enumerate(pad_with_nulls(participants, 3), start=1):
            cells |= {
                f"event_player_{slot}_id": player_id,
                f"event_player_{slot}_name": get_dotted_name(player_id),
            }
        if number == 0:
            cells |= {"ids_on": "100, 200", "players_on": f"{get_name(100)}, {get_name(200)}"}
        team_column = "abbr" if is_sportsdataverse else "abbreviation"
        cells |= {
            f"{side}_{team_column}": team for side, team in TEAMS.items()
        } | _build_on_ice_cells(play, get_dotted_name)
        return cells | (_build_on_ice_cells(play, int, "_id") if is_sportsdataverse else {})

    return _build_table(build_row)


def build_evolving_hockey_table():
    def get_dotted_name(player_id):
        return player_id and get_name(player_id).upper().replace(" ", ".")

    def build_row(number, play):
        participants, side = [play.player, *filter(None, [play.opponent, *play.assists])], play.side
        zone = play.zone and play.zone[:3].title()
        if play.type == "blocked_shot":
            participants, side, zone = participants[::-1], OPPOSITE_SIDE[side], "Off"
        if play.type == "faceoff":
            participants.sort(reverse=True)
        cells = {"game_id": GAME_ID, "game_date": DATE, "event_index": number, "event_zone": zone}
        cells |= {
            "game_period": play.period,
            "game_seconds": 1200 * play.period - 1200 + play.seconds,
        }
        cells |= {"event_type": CODES[play.type], "event_team": TEAMS.get(side)}
        cells |= {"event_description": describe_play(play), "coords_x": play.x_feet, "coords_y": 0}
        cells |= {
            f"event_player_{slot}": get_dotted_name(player_id)
            for slot, player_id in enumerate(pad_with_nulls(participants, 3), start=1)
        }
        cells |= {f"{side}_team": team for side, team in TEAMS.items()}
        return cells | _build_on_ice_cells(play, get_dotted_name, with_goalie=True)

    return _build_table(build_row)


def build_thesis_table():
    def build_row(number, play):
        cells = {"GameId": GAME_ID, "AwayTeamId": 2, "HomeTeamId": 1, "EventNumber": number + 1}
        cells |= {"Period": play.period, "EventTime": f"00:{format_clock(play.seconds)}"}
        cells |= {"EventType": play.type.upper().replace("_", " "), "Zone": play.zone}
        for side in TEAMS:
            slots = enumerate(pad_with_nulls(play.get_on_ice(side), 9), start=1)
            cells |= {f"{side.title()}Player{slot}": player_id for slot, player_id in slots}
        return cells | {"PlayerId": play.player, "Team": play.side}

    return _build_table(build_row)


def build_player_list():
    columns = {"player_id": int, "name": get_name, "position": get_position}
    return pl.DataFrame(
        {column: list(map(format_player, PLAYERS)) for column, format_player in columns.items()}
    )


def build_html_reports():
    names = ("PL020001.HTM", "TH020001.HTM", "TV020001.HTM", "RO020001.HTM")
    texts = (
        build_html_plays(),
        build_html_shifts("home"),
        build_html_shifts("away"),
        build_html_roster(),
    )
    return dict(zip(names, texts, strict=True))


def build_formats():
    """Return each format's file contents, keyed by source and then by file name."""
    return {
        "nhl_api": {"plays.json": build_api_plays(), "shifts.json": build_api_shifts()},
        "html_report": build_html_reports(),
        "statsapi": {"feed.json": build_statsapi_feed()},
        "hockeyr": {"season.csv": build_hockeyr_table().write_csv(null_value="NA")},
        "sportsdataverse": {"season.csv": build_hockeyr_table(is_sportsdataverse=True).write_csv()},
        "evolving_hockey": {"export.csv": build_evolving_hockey_table().write_csv()},
        "thesis": {"query.tsv": build_thesis_table().write_csv(separator="\t", null_value="NULL")},
    }


def write_files(directory, files):
    directory.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (directory / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return directory
