import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

from batch_reader.tools import BatchReaderToolkit
from tests.support.factories import SCOPE
from tests.support.hosts import reports


class WatchedExecutor(ThreadPoolExecutor):
    def __init__(self):
        super().__init__()
        self.jobs = []

    def submit(self, job, *args):
        self.jobs.append(repr(job))
        return super().submit(job, *args)


async def test_saving_and_asking_leave_the_default_executor_to_the_host(
    sqlite_host, model, tmp_path
):
    asyncio.get_running_loop().set_default_executor(executor := WatchedExecutor())
    toolkit = BatchReaderToolkit(scope=SCOPE, model=model, output_dir=tmp_path)
    tools = {tool.name: tool for tool in toolkit.get_tools()}
    asked = {"batch_id": sqlite_host.add_batch(*reports("One.", "Two.")), "save_as": "a.csv"}
    saved = json.loads(await tools["tabulate_batch"].ainvoke(asked))
    assert (saved["saved_rows"], executor.jobs) == (2, [])
    answered = json.loads(await tools["ask_batch"].ainvoke(asked | {"question": "Sued?"}))
    assert (answered["asked"], answered["saved_rows"]) == (2, 2)
    # The model's client has a few jobs of its own.
    assert [job for job in executor.jobs if "batch_reader" in job or "Asking" in job] == []
