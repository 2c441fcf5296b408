"""Which of the user's own modules a config depends on, and a hash of each."""

import ast
import functools
import hashlib
import importlib.util
import json
import re
import site
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from allennlp.common import Registrable
from allennlp.common.plugins import DEFAULT_PLUGINS, discover_plugins

_NOT_OWN = {"allennlp", "allennlp_slu", *DEFAULT_PLUGINS}


class OwnCode:
    """The imported `packages` and plugins, with the modules they import that are not installed."""

    def __init__(self, packages: Iterable[str]) -> None:
        self._prefixes = tuple(f"{name}." for name in (*packages, *discover_plugins()))
        self._tree = functools.cache(self._parse)
        # For each module, the names by which a config uses it. `None` is for a default part.
        self._names: dict[str, set[str | None]] = defaultdict(set)
        for base, parts in Registrable._registry.items():
            for name, (part, _) in parts.items():
                is_default = name == getattr(base, "default_implementation", None)
                self._names[part.__module__].add(None if is_default else name)
        given = [name for name in [*sys.modules] if f"{name}.".startswith(self._prefixes)]
        self._parts = [name for name in self._reached(given) if name in self._names]
        # A module that no part needs may do anything, such as patch a class, so it always counts.
        others = self._reached(given) - self._reached(self._parts)
        self._common = {name for name in others if not _only_imports(self._tree(name))}

    def hashes(self, config: dict[str, Any]) -> dict[str, str]:
        """By module. Comments and layout do not count."""
        strings = {None, *map(json.loads, re.findall(r'"(?:\\.|[^"\\])*"', json.dumps(config)))}
        used = [name for name in self._parts if self._names[name] & strings]
        # A config may also name a class by its module, as "my_parts.Highway".
        used += [text.rpartition(".")[0] for text in strings if text]
        return {
            name: hashlib.sha256(ast.unparse(self._tree(name)).encode()).hexdigest()
            for name in sorted(self._common | self._reached(used))
        }

    def _reached(self, names: Iterable[str]) -> set[str]:
        """The user's modules among these, and among all that they import."""
        waiting, found = list(names), set()
        while waiting:
            if (name := waiting.pop()) not in found and self._is_own(name):
                found.add(name)
                waiting += _imports(self._tree(name), sys.modules[name].__package__)
        return found

    def _is_own(self, name: str) -> bool:
        file = Path(getattr(sys.modules.get(name), "__file__", None) or "")
        libraries = [
            *site.getsitepackages(),
            site.getusersitepackages(),
            sysconfig.get_path("stdlib"),
        ]
        is_given = f"{name}.".startswith(self._prefixes)
        is_source = file.suffix == ".py" and file.is_file()
        is_own = is_given or not any(map(file.is_relative_to, libraries))
        return is_source and is_own and name.partition(".")[0] not in _NOT_OWN

    @staticmethod
    def _parse(name: str) -> ast.Module:
        return ast.parse(Path(str(sys.modules[name].__file__)).read_bytes())


def _imports(tree: ast.Module, package: str | None) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            # A submodule does not bring the rest of its package.
            names = (f"{base}.{each.name}" for each in node.names)
            yield from (name if name in sys.modules else base for name in names)


def _only_imports(tree: ast.Module) -> bool:
    """As in most `__init__.py` files."""
    body = tree.body[ast.get_docstring(tree) is not None :]
    return all(ast.unparse(node).startswith(("import ", "from ", "__all__")) for node in body)
