"""A run's configuration, its stages and the runner."""
