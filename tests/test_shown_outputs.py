"""Every output that the docs show is the real one, ids, times and paths aside."""

import doctest
import json
import os
import re
import shlex
import sys
from pathlib import Path

import openpyxl
import pytest

from batch_reader.cli.demo import write_sample_database
from tests.support.docs import PAGES, blocks
from tests.support.model_server import SECRET, model_server
from tests.support.programs import ROOT, cli, command_code, commands, forked_python

pytestmark = pytest.mark.once

VARYING = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.+]*|[0-9a-f]{64}|SQLite .*")
IN_A_TERMINAL = {"batch_reader.presentation.terminal._PIPED_WIDTH": 110}
STEP = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)

# Prints what each example printed.
PYTHON_SESSION = """
import contextlib, io, json, sys
names, outputs = {}, []
for source in json.loads(sys.argv[1]):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(compile(source, "the docs", "single"), names)
    outputs.append(output.getvalue())
print(json.dumps(outputs))
"""


def read_the_legal_section(prompt):
    sentence = re.search(r"A former distributor[^.]+\.|No case is open\.", prompt)
    if sentence is None:
        return "Answer: not stated"
    return f"Answer: {'yes' if 'sued' in sentence[0] else 'no'}\nQuote: {sentence[0]}"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """As after the walk-through's first step, with a model and a database beside it."""
    there = tmp_path_factory.mktemp("docs")
    assert cli("demo", "--exports", there).returncode == 0
    write_sample_database(there, size=12)
    with model_server() as server, pytest.MonkeyPatch.context() as patch:
        server.reply_to = read_the_legal_section
        patch.setenv("OPENAI_API_BASE", server.url)
        patch.setenv("OPENAI_API_KEY", SECRET)
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        yield there


def output_of(command, folder, home):
    words = shlex.split(command.replace("\\\n", ""))
    start = words.index("batch-reader")
    variables = {} if ".jsonl" in command else {"DATABASE_URL": folder}
    variables |= dict(word.removeprefix("BATCH_READER_").split("=") for word in words[:start])
    there = home if {"demo", "run/"} & set(words) else folder
    if "run/" in words and not (home / "run").exists():
        assert cli("demo", "--run", home).returncode == 0
    done = commands.run(
        command_code(IN_A_TERMINAL), *words[start + 1 :], cwd=there, HOME=home, **variables
    )
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def shown_and_real(page, folder, home):
    for block in blocks(page, "console"):
        for command, shown in STEP.findall(block):
            yield shown, output_of(command, folder, home)
    if examples := doctest.DocTestParser().get_examples("\n".join(blocks(page, "pycon"))):
        sources = json.dumps([example.source for example in examples])
        done = forked_python(PYTHON_SESSION, sources, cwd=folder, DATABASE_URL=folder)
        yield from zip((each.want for each in examples), json.loads(done.stdout), strict=True)


def comparable(output):
    """A long JSON answer is shown on several lines, each further one indented by a space."""
    return VARYING.sub("…", re.sub(r'\n (?=["\[{])', "", output))


@pytest.mark.parametrize(
    "page", [it for it in PAGES if blocks(it, "(?:console|pycon)")], ids=lambda page: page.name
)
def test_the_outputs_are_as_shown(page, folder, tmp_path):
    shown, real = zip(*shown_and_real(page, folder, tmp_path), strict=True)
    assert "".join(shown)
    assert list(map(comparable, real)) == list(map(comparable, shown))
    if page == ROOT / "docs/walk-through.md":
        rows = list(openpyxl.load_workbook(folder / "high-risk.xlsx").active.values)
        assert (len(rows), type(rows[1][2]), rows[1][3].year > 1990) == (1 + 63, int, True)


def test_the_readmes_call_gets_its_answer(folder):
    (call,), (answer,) = (blocks(ROOT / "README.md", language) for language in ("text", "json"))
    code = f"""
from batch_reader.standalone import BatchReader, BatchReaderToolkit, Operator, Scope
toolkit = BatchReaderToolkit(scope=Scope("default", "default"), include=["tabulate_batch"])
(tool,) = toolkit.get_tools()
batch_id = BatchReader().summarize(Operator(), "second").batch_id
tabulate_batch = lambda batch_id, **rest: print(tool.invoke(dict(rest, batch_id=batch_id)))
{call}"""
    assert forked_python(code, DATABASE_URL=folder).stdout == comparable(answer)


def test_the_sample_exports_replace_no_file(tmp_path):
    (tmp_path / "second.jsonl").write_text("mine")
    done = cli("demo", "--exports", tmp_path)
    assert (done.returncode, "exists already" in done.stderr) == (1, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
