"""Runs the tutorial's commands as written, but for a tiny encoder."""

import json
import re
import shlex
import shutil

from tests import tiny
from tests.running import allennlp_command, slu_command

PROGRAMS = {"allennlp": allennlp_command, "allennlp-slu": slu_command}


def test_the_tutorial(sentence_bert, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(tiny.ROOT / "examples", "examples")
    blocks = re.findall(r"```sh\n(.*?)```", (tiny.ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    answers = []
    for line in "".join(blocks).splitlines():
        echo, _, command = line.rpartition(" | ")
        program, *arguments = shlex.split(command)
        arguments += ["--encoder", sentence_bert] * (
            program == "allennlp-slu" and arguments[0] in ("train", "cross-validate")
        )
        arguments += ["--max-drop", 100] * (arguments[0] == "compare")
        text = " ".join(shlex.split(echo)[1:])
        result = PROGRAMS[program](*arguments, stdin=text.encode())
        assert result.code == 0, (line, result.err)
        answers += [json.loads(result.out)] if text else []
    assert [len(answer["ranking"]) for answer in answers] == [4, 4]
    assert "book_repair" in (tmp_path / "report.html").read_text()
    assert "hire" in (tmp_path / "label.csv").read_text()
    assert "Overall accuracy changes" in (tmp_path / "compare.html").read_text()
    assert "was trained on" not in result.out + result.err
