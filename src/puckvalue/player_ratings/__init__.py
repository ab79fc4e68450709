"""Player ratings, RAPM and line combinations."""
