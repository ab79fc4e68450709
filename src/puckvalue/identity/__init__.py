"""Name normalisation, record linkage and player search."""
