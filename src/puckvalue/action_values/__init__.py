"""Action values from Markov game models: rewards, model storage, and one package per method."""
