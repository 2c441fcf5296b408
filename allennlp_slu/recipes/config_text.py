"""A recipe as jsonnet that imports nothing."""

import json
from dataclasses import asdict
from importlib import resources
from typing import Any, NamedTuple

import jinja2

from allennlp_slu.corpus.read_options import ReadOptions
from allennlp_slu.corpus.splits import HELD_OUT
from allennlp_slu.recipes.profile import Profile
from allennlp_slu.recipes.recipe import Recipe


class DataPaths(NamedTuple):
    train: list[str]
    validation: list[str]
    test: list[str]

    @property
    def holds_out(self) -> bool:
        return any(name.endswith(f"#{HELD_OUT}") for name in self.validation)


def _literal(value: Any) -> str:
    """Whatever a user typed enters the config through this, and so stays a string."""
    return json.dumps(value, ensure_ascii=False)


def _sources(names: list[str]) -> str:
    if len(names) < 2:
        return _literal(names[0] if names else None)
    return "[\n" + "".join(f"    {_literal(name)},\n" for name in names) + "  ]"


def config_text(profile: Profile, recipe: Recipe, paths: DataPaths, options: ReadOptions) -> str:
    environment = jinja2.Environment(
        trim_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {"literal": _literal, "sources": _sources}
    template = resources.files(__package__).joinpath("config.jsonnet.j2").read_text("utf-8")
    return environment.from_string(template).render(
        profile=profile, recipe=recipe, paths=paths, options=asdict(options)
    )
