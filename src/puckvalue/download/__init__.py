"""Download of raw NHL responses into a cache directory that `read_games` reads directly.

Only the `client` module uses the network.
"""
