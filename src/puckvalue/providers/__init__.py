"""Play-by-play formats: each format module exports a `PROVIDER`, and `registry` lists them."""
