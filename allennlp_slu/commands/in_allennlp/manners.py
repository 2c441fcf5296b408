"""How AllenNLP's commands behave with our models: a quiet console, and mistakes in one message."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from allennlp.common.checks import ConfigurationError
from allennlp.data.data_loaders import WorkerError
from torch.multiprocessing import ProcessRaisedException

from allennlp_slu.archive_config import check_has_weights, is_joint_slu, read_config
from allennlp_slu.compat import console
from allennlp_slu.compat.archives import BadArchiveError
from allennlp_slu.errors import SluError

logger = logging.getLogger(__name__)

# An error in another process reaches us only as the text of its traceback.
_RELAYED = re.compile(r"^\s*allennlp(?:_slu\.errors|\.common\.checks)\.\w+: (.+)", re.MULTILINE)


def mistake_in(error: Exception) -> str | None:
    if isinstance(error, SluError | ConfigurationError | BadArchiveError | OSError):
        return str(error).strip()
    if isinstance(error, TypeError) and re.match(r"Expected \S+ to be ", str(error)):
        return f"In the config: {error}"
    if isinstance(error, WorkerError | ProcessRaisedException):
        return next(reversed(_RELAYED.findall(str(error))), None)
    return None


@contextmanager
def our_manners() -> Iterator[None]:
    with console.quiet():
        try:
            yield
        except Exception as error:
            if (mistake := mistake_in(error)) is None:
                raise
            logger.info("Stopped by this error:", exc_info=True)
            raise SystemExit(f"Error: {mistake}") from None


def holds_our_model(archive_file: str, needs_weights: bool) -> bool:
    """Also ends the command, with a message, if the path is no model at all."""
    if "://" in archive_file or "!" in archive_file:  # For AllenNLP to fetch or unpack.
        return False
    with our_manners():
        path = Path(archive_file).expanduser()
        ours = is_joint_slu(read_config(path))
        if ours and needs_weights:
            check_has_weights(path)
        return ours
