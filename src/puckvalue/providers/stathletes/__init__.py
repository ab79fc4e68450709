"""Stathletes' Big Data Cup files: events in two layouts, and shifts."""
