"""Text decoding."""

lazy from charset_normalizer import from_bytes


def decode_text(data: bytes) -> str:
    """Decode `data` as UTF-8, UTF-16 (with a byte order mark), Windows-1252 or Mac Roman.

    The sample and `threshold` turn off the library's test of whether text looks like prose, which
    tables of numbers fail, so the first encoding in which all of `data` is valid is used.
    """
    return str(
        from_bytes(
            data,
            cp_isolation=["utf_8", "utf_16", "cp1252", "mac_roman"],
            steps=1,
            chunk_size=1,
            threshold=float("inf"),
            preemptive_behaviour=False,
        ).best()
    )
