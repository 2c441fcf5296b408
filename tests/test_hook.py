import os
import sysconfig

import pytest
from allennlp.common import Registrable

from allennlp_slu.activation import RESEARCH_NAMES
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


@pytest.mark.parametrize(
    ("command", "needless"),
    [
        ("--help", "'numpy', 'tqdm', 'jinja2', 'yaml', 'tokenizers'"),
        ("check --help", "'tqdm', 'jinja2', 'tokenizers', 'openpyxl'"),
        ("train --help", "'tqdm', 'tokenizers', 'openpyxl'"),
        ("predict --help", "'jinja2', 'yaml', 'openpyxl', 'fastapi', 'scipy'"),
    ],
)
def test_a_command_imports_only_its_own_libraries(command, needless):
    code = f"""
import atexit, allennlp_slu.activation, allennlp_slu.commands.main as commands
atexit.register(exec, {LOADED % f"{HEAVY}, {needless}"!r}, {{}})
commands.main({command.split()})"""
    assert python(code).splitlines()[-1] == "[]"


def test_the_names_that_bring_in_research_are_those_that_it_registers():
    registered = {
        name
        for names in Registrable._registry.values()
        for name, (kind, _) in names.items()
        if kind.__module__.startswith("allennlp_slu.research")
    }
    assert registered == set(RESEARCH_NAMES.pattern.strip('"()').split("|"))


def test_importing_the_package_installs_the_hook_where_pth_files_are_skipped():
    path = os.pathsep.join([str(ROOT), sysconfig.get_path("purelib")])
    code = "import allennlp_slu, allennlp.common.push_to_hf; print('imported')"
    assert python(code, "-S", env={**os.environ, "PYTHONPATH": path}) == "imported"


def test_the_pth_file_is_silent_when_the_checkout_has_moved(tmp_path):
    (tmp_path / "hook.pth").write_bytes((ROOT / "allennlp_slu_hook.pth").read_bytes())
    result = new_process("python", "-S", "-c", "import site; site.addsitedir('.')", cwd=tmp_path)
    assert result == (0, "", "")
