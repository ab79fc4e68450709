"""The default model: a continuous-time chain of situations, a chain of plays, and expected goals.

A situation is a clock, a lead and a manpower state. A play is an action type, zone and strength.
"""
