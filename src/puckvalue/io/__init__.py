"""Files, archives, text decoding, and the readers of user-maintained tables."""
