"""Attribution of action values to players: credits, per-game and season totals, and rankings."""
