import ast
import os
import sysconfig

from tests.running import new_process
from tests.tiny import ROOT

LOADED = "import sys; print(sorted({m.split('.')[0] for m in sys.modules} & {%s}))"
HEAVY = "'allennlp', 'torch', 'spacy', 'transformers'"


def python(code, *flags, **options):
    result = new_process("python", *flags, "-c", code, **options)
    assert result.code == 0, result.err
    return result.out.strip()


def test_the_hook_does_nothing_in_other_processes(tmp_path):
    code = LOADED % f"{HEAVY}, 'allennlp_slu', 'allennlp_slu_hook'"
    assert python(f"import json, tarfile; {code}", cwd=tmp_path) == "['allennlp_slu_hook']"


def test_the_light_packages_import_nothing_heavy():
    modules = ["allennlp_slu", "allennlp_slu.commands.main", "allennlp_slu.activation"]
    for package in ("corpus", "syntax", "frames"):
        files = (ROOT / "allennlp_slu" / package).rglob("[!_]*.py")
        modules += [".".join(file.relative_to(ROOT).with_suffix("").parts) for file in files]
    assert python(f"import {', '.join(modules)}; {LOADED % HEAVY}") == "[]"


def test_importing_the_package_installs_the_hook_where_pth_files_are_skipped():
    path = os.pathsep.join([str(ROOT), sysconfig.get_path("purelib")])
    code = "import allennlp_slu, allennlp.common.push_to_hf; print('imported')"
    assert python(code, "-S", env={**os.environ, "PYTHONPATH": path}) == "imported"


def test_the_pth_file_is_silent_when_the_checkout_has_moved(tmp_path):
    (tmp_path / "hook.pth").write_bytes((ROOT / "allennlp_slu_hook.pth").read_bytes())
    result = new_process("python", "-S", "-c", "import site; site.addsitedir('.')", cwd=tmp_path)
    assert result == (0, "", "")


def test_compat_imports_nothing_else_of_ours():
    imported = {
        name
        for file in (ROOT / "allennlp_slu/compat").glob("*.py")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in (getattr(node, "module", None) or node.names[0].name,)
        if name.startswith("allennlp_slu")
    }
    assert imported == {"allennlp_slu.compat", "allennlp_slu.compat.registry"}
