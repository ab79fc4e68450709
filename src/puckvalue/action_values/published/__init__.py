"""The model of the papers: a prefix tree of event sequences under each game context."""
