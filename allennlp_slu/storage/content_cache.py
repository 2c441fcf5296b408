"""Results that are costly to work out, kept by a hash of all that they depend on."""

import logging
import os
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

logger = logging.getLogger(__name__)

MOST_BYTES = 1_000_000_000
_WAIT_SECONDS = 30
# The small columns come first, so that reading them does not walk through the content.
_TABLE = """CREATE TABLE IF NOT EXISTS results
    (key BLOB PRIMARY KEY, written REAL, size INTEGER, checksum INTEGER, content BLOB)"""
_DROP_OLDEST = """DELETE FROM results WHERE key IN (SELECT key FROM
    (SELECT key, sum(size) OVER (ORDER BY written DESC, key) AS total FROM results)
    WHERE total > ?)"""


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "allennlp_slu")


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    file = cache_folder() / "results.sqlite"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.touch(mode=0o600)  # Embeddings tell much about their texts.
    with closing(sqlite3.connect(file, _WAIT_SECONDS)) as database, database:
        database.execute(_TABLE)
        yield database


def recall(keys: Iterable[bytes]) -> dict[bytes, bytes]:
    """Those that are there, and whole."""
    query = "SELECT checksum, content FROM results WHERE key = ?"
    found: dict[bytes, bytes] = {}
    try:
        with _database() as database:
            for key in keys:
                for checksum, content in database.execute(query, [key]):
                    found |= {key: content} if zlib.crc32(content) == checksum else {}
    except (OSError, sqlite3.Error) as error:
        logger.info("Cannot read the cache: %s", error)
    return found


def remember(results: Mapping[bytes, bytes]) -> None:
    """The oldest make room. A cache that cannot be written costs only time."""
    if not results:
        return
    rows = [(key, time.time(), len(each), zlib.crc32(each), each) for key, each in results.items()]
    try:
        with _database() as database:
            database.executemany("REPLACE INTO results VALUES (?, ?, ?, ?, ?)", rows)
            database.execute(_DROP_OLDEST, [MOST_BYTES])
    except (OSError, sqlite3.Error) as error:
        logger.warning(
            "Cannot write the cache in %s (%s), so the next run will be no quicker. It is safe "
            "to delete that folder.",
            cache_folder(),
            error,
        )
