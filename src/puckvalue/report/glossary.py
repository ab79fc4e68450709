"""The definition of every term that the report displays.

A page lists the entries whose `pattern`, a JavaScript regular expression, occurs in its text. A new
term therefore needs only an entry here.
"""

from puckvalue.report.labels import RATING_UNIT, Labels

# A key is the term, or the term and its pattern. The default pattern ignores initial case.
type Definitions = dict[str | tuple[str, str], str]

_HOCKEY_TERMS: Definitions = {
    ("xG", "xG|[Ee]xpected goals"): "Expected goals: the chance that an unblocked attempt goes in, "
    "from where and how it was taken, summed over attempts.",
    "GSAx": "Goals saved above expected: the xG that a goalie faced, less the goals allowed.",
    "SV%": "Save percentage: the share of shots on goal that a goalie stopped.",
    "Attempts": "Shots on goal, missed shots and shots that were blocked (Corsi).",
    ("Per 60", "[Pp]er 60"): "For each 60 minutes of ice time.",
    "5v5": "Five skaters a side, with both goalies in.",
    "Strength": "The manpower, for the acting team: even, power play, short-handed, three on "
    "three, with an extra attacker, or against an empty net.",
    ("Zone", "[Zz]one"): "The third of the rink, as the acting team sees it.",
    ("Pos", "Pos"): "Position: C centre, LW and RW left and right wing, F any forward, D defence, "
    "G goalie.",
    ("Hand", "Hand"): "The side on which a skater shoots or a goalie catches: L left, R right.",
    ("OT", r"\d?OT"): "Overtime.",
    (
        "SO",
        "SO",
    ): "Shootout. The winner gets one goal in the score; nothing else in it counts.",
    (
        "Regular",
        "[Rr]egulars|a regular(?! season)",
    ): "A player with at least 30% of the ice time of "
    "the skater, or goalie, at the 75th percentile.",
    (
        "Percentile",
        "[Pp]ercentiles?",
    ): "The share of a group that is below a value; 50 is the middle.",
    ("80% interval", "80% interval|80%:"): "The range that should hold the true value four times "
    "in five.",
    "Win chance": "The modelled probability of winning: before a game, from the line-ups, home "
    "ice and rest; during it, also from the score, the clock and the manpower.",
    ("CF%", "CF%"): "The team's share of all attempts while the player, or team, was on the ice.",
    ("xGF%", "xGF%"): "The team's share of the xG while the player, or team, was on the ice.",
    ("GF%", "GF%"): "The team's share of the goals while the player, or team, was on the ice.",
    ("CF and CA", "C[FA](?!%)"): "Attempts for and against while on the ice.",
    ("xGF and xGA", "xG[FA](?!%)"): "xG for and against while on the ice.",
    ("GF and GA", "G[FA](?!%)"): "Goals for and against while on the ice.",
}
_TEAM_TERMS: Definitions = {
    ("W-L-OTL", "W-L-OTL"): "Wins, losses in regulation, and losses in overtime or a shootout.",
    "Playoff odds": "The share of simulated seasons in which the team makes the playoffs.",
    "Title odds": "The share of simulated seasons in which the team wins the final.",
    "Projected points": "The mean of the team's final points over the simulated seasons.",
    "Team rating": "Goals a game better than an average team, from the ratings of its recent "
    "line-ups and the team effect.",
    "Special teams": "The power play, the penalty kill, and penalties drawn less taken.",
    "Team effect": "What the team's results show beyond its players' ratings.",
    "Expected score": "Each team's mean goals if the game were played many times.",
}
_CONTRACT_TERMS: Definitions = {
    ("Cap hit", "[Cc]ap hits?"): "A contract's average annual value, as counted against the cap.",
    ("Worth", "Worth"): "Projected value above a replacement player over the rest of the contract, "
    "at the league's price of a win, in dollars a season.",
    "Committed": "The sum of a season's largest cap hits, up to a full roster.",
    "Cap space": "The salary cap less what is committed.",
    ("Term", "Term"): "A contract's length, in years.",
    "Market value": "The cap hit that similar players get on a new contract.",
    "Surplus": "Worth less cap hit, in dollars a season.",
    ("Verdict", "[Vv]erdicts?|Hires?|Keep|Release"): "Hire: clearly worth more than the cap hit, "
    "and a better deal than is usual for such a contract. Release: clearly worth less, and a worse "
    "deal than is usual. Keep: not clearly either.",
    "Salary band": "Players at one position with similar cap hits.",
    ("UFA", "UFA|Ufa"): "Unrestricted free agent: free to sign with any team.",
    ("RFA", "RFA|Rfa"): "Restricted free agent: the current team can match any offer.",
}
_STATISTICAL_TERMS: Definitions = {
    "Smoothed": "This project's Markov model, which shares evidence between similar situations.",
    "Published": "The Markov model of Schulte, Zhao and Routley, which counts play sequences.",
    ("Constant", "Constant"): "A rival that always states the league-wide frequency.",
    "Context only": "A rival that knows only the score, the manpower and the period.",
    ("Logistic", "Logistic"): "A rival: a regression on the score, the clock and the manpower.",
    "Log loss": "The mean penalty for the probability given to what happened. Lower is better.",
    "Given a goal": "Log loss on which team scores next, among plays that a goal did follow.",
    "AUC": "How often a goal had a higher xG than an attempt that stayed out; 0.5 is guessing.",
    "Brier score": "The mean squared error of a probability. A coin toss scores 0.25.",
    "Correlation": "How closely two measures move together: 1 is perfectly and 0 is not at all.",
    "Plus minus": "Goals for less goals against while on the ice, power-play goals aside.",
    ("Equal goal diff, equal attempt diff", "Equal (goal|attempt) diff"): "Goals, or attempts, for "
    "less against while on the ice with equal numbers of skaters.",
    "Points alone": "A rival that judges a player by goals and assists only.",
    "Band quantile": "Sans Fuentes's rival rule: hire a salary band's top, release its bottom.",
    "Before the summer": "The market value as known before those contracts were signed.",
    "Given the term": "The same forecast, told the length of the contract that was signed.",
    "Out of fold": "The market model, fitted also to the other signings of that summer. It is not "
    "a forecast.",
    ("In game", "In game"): "The win chance of the game pages, which allows for both line-ups.",
    ("Daily", "Daily"): "The game model, with everything fitted to earlier days.",
    ("Preseason", "Preseason"): "The game model, with everything fitted to earlier seasons.",
    "Line-up test": "Ratings frozen before the season, summed over the players who dressed, plus "
    "home ice and rest. It tests the ratings alone.",
    ("Home ice only", "Home ice only"): "A rival that always states the home teams' win rate.",
    "Betting odds": "A rival: the probabilities in the odds file that was supplied.",
    "Calibration slope": "1 if the stated chances are as confident as they should be; below 1, "
    "they are too confident.",
    "Rating slope": "Real goal difference for each goal of difference in the line-ups' ratings. "
    "The ideal is 1.",
    "Coverage": "The share of outcomes inside the 80% interval. The ideal is 80%.",
    ("Quantile", "[Qq]uantiles?"): "The value below which a given share of the cases fall.",
    "Standard deviation": "The typical distance of a value from the mean.",
    "Bias": "The mean of forecast less actual.",
    "RMSE": "Root mean squared error. Lower is better.",
    "MAE": "Mean absolute error. Lower is better.",
    "ARIMA": "A time-series model of one player's games. Its order counts the past values, "
    "differences and past errors that it uses.",
    ("Forecast", "Forecasts?"): "The Direct expected in a game, from earlier games and from the "
    "players at the same position.",
}


def build_glossary(labels: Labels, has_lineups: bool) -> list[dict[str, str]]:
    """Return the `term`, `pattern` and `definition` of each entry, in display order."""
    definitions = (
        _define_player_terms(labels, has_lineups)
        | _HOCKEY_TERMS
        | _TEAM_TERMS
        | _CONTRACT_TERMS
        | _STATISTICAL_TERMS
    )
    return [_build_entry(key, definition) for key, definition in definitions.items()]


def _build_entry(key: str | tuple[str, str], definition: str) -> dict[str, str]:
    term, pattern = (key, f"[{key[0]}{key[0].lower()}]{key[1:]}") if isinstance(key, str) else key
    return {"term": term, "pattern": pattern, "definition": definition}


def _define_player_terms(labels: Labels, has_lineups: bool) -> Definitions:
    is_smoothed, unit = labels.method == "smoothed", labels.unit
    baseline = ", above an average player in the same ice time" * is_smoothed
    is_differential = is_smoothed and labels.reward.startswith("next_")
    quantity = labels.value_description + " less its opponent's" * is_differential
    adjustment = (
        "It allows for teammates, opponents and small samples."
        if has_lineups
        else "These games list no players on the ice, so it rests on the player's own plays."
    )
    return {
        "WAR": "Wins above replacement: what a player contributed in the season, beyond a call-up "
        "in the same ice time. Its components are in goals above the position's average.",
        "Rating": f"How good the player is, in {RATING_UNIT} at the position. {adjustment}",
        "Unit rating": "The members' ratings together, plus the little that is down to chemistry.",
        ("EV offence", "EV offence"): "Chances created at even strength, in goals above average.",
        ("EV defence", "EV defence"): "Chances prevented at even strength, in goals above average.",
        ("Power play", "Power play"): "Play with more skaters than the opponent. As a component, "
        "the goals above average contributed there.",
        ("Penalty kill", "Penalty kill"): "Goals above average contributed while short-handed.",
        ("Penalties", "Penalties"): "The value of penalties drawn less penalties taken.",
        ("Finishing", "Finishing"): "The player's share of goals scored above xG.",
        ("Goaltending", "Goaltending"): "A goalie's goals prevented, above an average goalie's.",
        (
            "Projection",
            "Projection|Projected(?! points)",
        ): "The expectation for a later season, from the "
        "rating, ice time and age, if the player is still in the league.",
        "Impact": f"How much one action changed the team's {quantity}, in {unit}.",
        "Direct": f"What a player's own actions were worth, in {unit}{baseline}.",
        ("Credit", "Credit"): f"The player's share of one play's value, in {unit}.",
        (
            "Shooting",
            "Shooting",
        ): "Chances taken and finished, less the share that goes to assists.",
        "Collective": f"The team's impacts while the player was on the ice, in {unit}.",
        ("Net", "Net"): f"The team's impacts less the opponents' while on the ice, in {unit}.",
    }
