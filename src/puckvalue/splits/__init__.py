"""Questions to a stored run about a subset of its games: totals, comparisons and splits."""
