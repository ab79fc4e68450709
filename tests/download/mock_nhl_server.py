"""An HTTP server on loopback that mocks the NHL's services, with synthetic players."""

import gzip
import json
import threading
import time
from collections import defaultdict
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HOME_TEAM_ID = 91
AWAY_TEAM_ID = 92
TEAM_CODES = {HOME_TEAM_ID: "HOM", AWAY_TEAM_ID: "AWY"}
POSITIONS = "CLRDDG"


def get_player_id(team, slot):
    return 8_900_000 + team * 100 + slot


def build_game_list_row(game_id, date, state=7, **overrides):
    row = {"id": game_id, "gameDate": str(date), "gameStateId": state, "period": 3}
    row |= {
        "gameType": game_id // 10**4 % 100,
        "homeTeamId": HOME_TEAM_ID,
        "visitingTeamId": AWAY_TEAM_ID,
    }
    return row | {"homeScore": int(state > 2), "visitingScore": 0} | overrides


def build_play_by_play(game_id, date="2023-10-10", state="OFF", hit_count=3, omitted_types=()):
    home_id, away_id = get_player_id(HOME_TEAM_ID, 0), get_player_id(AWAY_TEAM_ID, 0)
    location = {"eventOwnerTeamId": HOME_TEAM_ID, "xCoord": 70, "yCoord": 5, "zoneCode": "O"}
    goal = {
        "scoringPlayerId": home_id,
        "goalieInNetId": get_player_id(AWAY_TEAM_ID, 5),
        "shotType": "wrist",
    }
    plays = [
        (1, "00:00", "period-start", {}),
        (1, "00:00", "faceoff", location | {"winningPlayerId": home_id, "losingPlayerId": away_id}),
        *[(1, "01:00", "hit", location | {"hittingPlayerId": home_id, "hitteePlayerId": away_id})]
        * hit_count,
        (2, "05:00", "goal", location | goal | {"homeScore": 1, "awayScore": 0}),
        (3, "20:00", "period-end", {}),
        (3, "20:00", "game-end", {}),
    ]
    season = game_id // 10**6
    return {
        "id": game_id,
        "season": season * 10_001 + 1,
        "gameType": game_id // 10**4 % 100,
        "gameDate": str(date),
        "gameState": state,
        "homeTeam": {"id": HOME_TEAM_ID, "abbrev": TEAM_CODES[HOME_TEAM_ID], "score": 1},
        "awayTeam": {"id": AWAY_TEAM_ID, "abbrev": TEAM_CODES[AWAY_TEAM_ID], "score": 0},
        "plays": [
            {
                "eventId": index,
                "sortOrder": index,
                "periodDescriptor": {"number": period, "periodType": "REG"},
                "timeInPeriod": clock,
                "situationCode": "1551",
                "homeTeamDefendingSide": "left",
                "typeDescKey": event_type,
                "details": details,
            }
            for index, (period, clock, event_type, details) in enumerate(plays)
            if event_type not in omitted_types
        ],
        "rosterSpots": [
            {
                "teamId": team,
                "playerId": get_player_id(team, slot),
                "firstName": {"default": "Abe Bo Cy Dov Eli Fox".split()[slot]},
                "lastName": {"default": TEAM_CODES[team].title() + "son"},
                "sweaterNumber": slot + 1,
                "positionCode": position,
            }
            for team in TEAM_CODES
            for slot, position in enumerate(POSITIONS)
        ],
    }


def build_shifts(game_id, periods=(1, 2, 3), **overrides):
    return [
        {
            "gameId": game_id,
            "teamId": team,
            "teamAbbrev": code,
            "playerId": get_player_id(team, slot),
        }
        | {"period": period, "shiftNumber": period, "typeCode": 517}
        | {"startTime": "00:00", "endTime": "20:00", "duration": "20:00"}
        | overrides
        for team, code in TEAM_CODES.items()
        for slot in range(len(POSITIONS))
        for period in periods
    ]


def build_bios(player_type):
    return [
        {"playerId": get_player_id(team, slot), "birthDate": f"1990-01-0{slot + 1}"}
        | {f"{player_type}FullName": f"{'Abe Bo Cy Dov Eli Fox'.split()[slot]} {code.title()}son"}
        | ({} if position == "G" else {"positionCode": position})
        for team, code in TEAM_CODES.items()
        for slot, position in enumerate(POSITIONS)
        if (position == "G") == (player_type == "goalie")
    ]


def build_report(game_id, status="Final", row_count=5):
    return (
        f'<html><body><table id="GameInfo"><tr><td>Game {game_id % 10**4:04}</td></tr>'
        f"<tr><td>{status}</td></tr></table><table>"
        + '<tr><td class="playerHeading + bborder">1 HOMSON, ABE</td></tr>' * row_count
        + "</table></body></html>"
    ).encode()


def get_plays_path(game_id):
    return f"/web/gamecenter/{game_id}/play-by-play"


def get_chart_path(game_id):
    return f"/stats/shiftcharts?cayenneExp=gameId={game_id}"


def get_report_path(game_id, code):
    return f"/reports/{game_id // 10**6 * 10_001 + 1}/{code}{game_id % 10**6:06}.HTM"


def get_list_path(season):
    return f"/stats/game?cayenneExp=season={season}{season + 1}&limit=-1"


def get_bios_path(season, player_type):
    return f"/stats/{player_type}/bios?cayenneExp=seasonId={season}{season + 1}&limit=-1"


def build_response(body=b"", status=200, **headers):
    """Return a function that writes a fixed response. A header whose value is None is omitted."""

    def write_response(handler):
        handler.send_response(status)
        for name, value in ({"Content_Length": len(body)} | headers).items():
            if value is not None:
                handler.send_header(name.replace("_", "-"), str(value))
        handler.end_headers()
        handler.wfile.write(body)

    return write_response


def build_gzip_response(body):
    return build_response(gzip.compress(body), Content_Encoding="gzip")


def build_stalled_response(body=b""):
    """Return a function that writes half of `body`, then blocks until `stall_released` is set."""

    def write_response(handler):
        if body:
            build_response(body[: len(body) // 2], Content_Length=len(body))(handler)
        handler.server.stall_started.set()
        handler.server.stall_released.wait()

    return write_response


class MockNhlServer(ThreadingHTTPServer):
    """`responses` maps a URL path to bytes, a JSON object, a list of rows or a response function.

    The entries of `queued_responses[path]` take precedence, and each is sent once.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _RequestHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.responses, self.queued_responses = {}, defaultdict(list)
        self.request_paths, self.request_times = [], []
        self.page_size = 10**6
        self.stall_started, self.stall_released = threading.Event(), threading.Event()

    def add_game(self, game_id, date=None, **overrides):
        season = game_id // 10**6
        date = date or f"{season}-10-10"
        self.responses.setdefault(get_list_path(season), []).append(
            build_game_list_row(game_id, date, **overrides)
        )
        self.responses[get_plays_path(game_id)] = build_play_by_play(game_id, date)
        self.responses[get_chart_path(game_id)] = build_shifts(game_id)
        self.responses |= {
            get_bios_path(season, player_type): build_bios(player_type)
            for player_type in ("skater", "goalie")
        }
        for code in ("PL", "RO", "TH", "TV"):
            self.responses[get_report_path(game_id, code)] = build_report(game_id)

    def get_body(self, path):
        path, _, start = path.partition("&start=")
        response = self.responses[path]
        if isinstance(response, list):
            response = {
                "data": response[int(start or 0) :][: self.page_size],
                "total": len(response),
            }
        return json.dumps(response).encode() if isinstance(response, dict) else response

    def pop_request_paths(self):
        """Return and clear the paths requested since the last call."""
        paths, self.request_paths = self.request_paths, []
        return paths


class _RequestHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.request_paths.append(self.path)
        server.request_times.append(time.monotonic())
        if server.queued_responses[self.path]:
            response = server.queued_responses[self.path].pop(0)
        elif self.path.partition("&start=")[0] in server.responses:
            response = server.get_body(self.path)
        else:
            response = build_response(b"<html>Not found</html>", 404)
        with suppress(ConnectionError):
            (response if callable(response) else build_response(response))(self)

    def log_message(self, *_):
        pass
