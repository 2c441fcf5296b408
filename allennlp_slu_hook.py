"""Waits for AllenNLP to be imported, then hands its modules to `allennlp_slu.activation`.

`allennlp_slu_hook.pth` runs this in every Python process of the environment, so it stays outside
the package and imports nothing but `sys`.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType


class _AllenNlpFinder:
    def find_spec(
        self, name: str, path: "Sequence[str] | None" = None, target: "ModuleType | None" = None
    ) -> "ModuleSpec | None":
        if not name.startswith(("allennlp.", "allennlp_models.")):
            return None
        from allennlp_slu.activation import find_patched_spec

        return find_patched_spec(name, path)


def install() -> None:
    """Starts watching imports. Calling it again changes nothing."""
    if not any(isinstance(finder, _AllenNlpFinder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _AllenNlpFinder())
