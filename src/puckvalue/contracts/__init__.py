"""Contract valuation: record linkage, the market model, worth, verdicts and salary analysis."""
