"""The smoothed model's layer for feeds that track the puck: passes, entries, dumps, recoveries."""
