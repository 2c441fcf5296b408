"""Fetches a benchmark file once, checks it and keeps it."""

import hashlib
import http.client
import io
import os
import tempfile
import urllib.request
import zipfile
from pathlib import Path
from typing import NamedTuple

from allennlp_slu.errors import DataError

_TIMEOUT_SECONDS = 30
_ADVICE = "To read the benchmarks from a folder instead, set SLU_DATA_DIR."


class Download(NamedTuple):
    url: str
    sha256: str


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "allennlp_slu")


def cached(name: str, download: Download) -> Path:
    """The path of `name` in the cache. It appears there whole and checked, or not at all."""
    target = cache_folder() / name
    if target.exists():
        return target
    content = _fetch(download)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as staging:
        staged = Path(staging, target.name)
        if download.url.endswith(".zip"):
            zipfile.ZipFile(io.BytesIO(content)).extractall(staging)
        else:
            staged.write_bytes(content)
        try:
            staged.rename(target)
        except OSError:
            if not target.exists():  # Otherwise another worker got there first.
                raise
    return target


def _fetch(download: Download) -> bytes:
    try:
        with urllib.request.urlopen(download.url, timeout=_TIMEOUT_SECONDS) as response:
            content: bytes = response.read()
    except (OSError, http.client.HTTPException) as error:
        raise DataError(f"Could not download {download.url} ({error}). {_ADVICE}") from error
    if hashlib.sha256(content).hexdigest() != download.sha256:
        raise DataError(
            f"The download of {download.url} does not have the expected SHA-256, "
            f"so it was discarded. {_ADVICE}"
        )
    return content
