"""Standings, playoffs and season simulation."""
