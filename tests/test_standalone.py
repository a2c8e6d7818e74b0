import json

import pytest

from tests.support.programs import forked_python, python

READ = """
from batch_reader.service import Scope
from batch_reader.standalone import BatchReaderToolkit
toolkit = BatchReaderToolkit(scope=Scope("user-1", "thread-1"), include=["read_batch_result"])
print(toolkit.get_tools()[0].invoke({"batch_id": "b"}))
"""


def test_it_reads_without_langgraph_and_writes_no_file(host, tmp_path):
    host.add_batch({"result": "x" * 900}, id="b")
    code = "import sys; sys.modules['langgraph'] = None" + READ
    done = python(
        code, cwd=tmp_path, DATABASE_URL=host.url, RESPONSE_LIMIT=500, HOME=tmp_path / "h"
    )
    assert json.loads(done.stdout)["status"] == "ok"
    assert len(done.stdout.strip()) == 500
    assert (done.stderr, list(tmp_path.iterdir())) == ("", [])


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({}, "BATCH_READER_DATABASE_URL is not set"),
        ({"DATABASE_URL": "mysql://u:s3cret@db/x"}, "not supported"),
        ({"DATABASE_URL": "x.db", "RESPONSE_LIMIT": "lots"}, "RESPONSE_LIMIT"),
    ],
)
def test_misconfigured_it_logs_why_and_answers_unavailable(variables, cause):
    done = forked_python(READ, **variables)
    assert done.stdout == '{"status": "unavailable"}\n'
    assert cause in done.stderr
    assert "s3cret" not in done.stderr


def test_importing_it_on_an_event_loop_leaves_the_process_alone(postgres_host):
    code = """
import asyncio, logging, os, threading, time
os.environ["TZ"] = "Asia/Tokyo"; time.tzset()
handler = logging.FileHandler(os.devnull); logging.root.addHandler(handler)
async def load():
    from langchain_core.tools import BaseTool
    from batch_reader.standalone import read_batch_result
    assert isinstance(read_batch_result, BaseTool)
asyncio.run(load())
print(time.tzname[0], logging.root.handlers == [handler], not handler.stream.closed)
print(threading.active_count())
"""
    assert python(code, DATABASE_URL=postgres_host.url).stdout == "JST True True\n1\n"


def test_tools_imported_without_any_django_answer_unavailable():
    done = python(READ.replace("standalone", "tools"))
    assert done.stdout == '{"status": "unavailable"}\n'
