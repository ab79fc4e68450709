"""Deduplication, merging, repair and derived columns: from parsed `Records` to `Games`."""
