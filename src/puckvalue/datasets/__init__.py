"""A simulated league in which each player's true skill is known."""
