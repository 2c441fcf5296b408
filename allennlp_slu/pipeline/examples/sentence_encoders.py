"""How an encoder was trained to embed a sentence, as its own files say."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

# E5's authors ask for this prefix in prose alone.
_E5 = re.compile(r"intfloat/(multilingual-)?e5-(small|base|large)(-v2)?")
_POOLINGS = {"mean": "pooling_mode_mean_tokens", "cls": "pooling_mode_cls_token"}


class SentenceRecipe(NamedTuple):
    pooling: str = "mean"
    prefix: str = ""


def sentence_recipe(encoder: str) -> SentenceRecipe | None:
    """`None` unless it is a sentence-transformers model that pools in a way that we know."""
    modules = _json_file(encoder, "modules.json") or []
    folders = [module["path"] for module in modules if module["type"].endswith("Pooling")]
    pooling = (folders and _json_file(encoder, f"{folders[0]}/config.json")) or {}
    modes = [
        m for m, key in _POOLINGS.items() if pooling.get(key, pooling.get("pooling_mode") == m)
    ]
    if not modes:
        return None
    if _E5.fullmatch(encoder):
        return SentenceRecipe(modes[0], "query: ")
    settings = _json_file(encoder, "config_sentence_transformers.json") or {}
    prompts = settings.get("prompts") or {}
    return SentenceRecipe(modes[0], prompts.get(settings.get("default_prompt_name") or "query", ""))


def _json_file(encoder: str, name: str) -> Any:
    """`None` if the encoder has no such file."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        if (folder := Path(encoder)).is_dir():
            return json.loads((folder / name).read_bytes())
        cached = try_to_load_from_cache(encoder, name)
        file = cached if isinstance(cached, str) else hf_hub_download(encoder, name)
        return json.loads(Path(file).read_bytes())
    except (OSError, ValueError):
        return None
