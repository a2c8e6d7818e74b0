import asyncio
import json

from batch_reader.tools import BatchReaderToolkit
from tests.support.factories import SCOPE
from tests.support.hosts import reports
from tests.support.model_server import SECRET, saying
from tests.support.programs import wait_until

SUED = "The port was sued twice by its tenants."
YES = saying("Answer: yes\nQuote: Its tenants sued the port twice.")
ASKED = {"question": "Is it sued?", "choices": ["yes", "no"]}


def tool(model, scope=SCOPE, **options):
    toolkit = BatchReaderToolkit(scope=scope, model=model, include=["ask_batch"], **options)
    return toolkit.get_tools()[0]


def ask(model, batch_id, **arguments):
    response = tool(model).invoke({"batch_id": batch_id, **ASKED, **arguments})
    assert SECRET not in response
    return json.loads(response)


def numbered(count, text=YES):
    return reports(*(f"N: {n}\n\n{text}" for n in range(count)))


async def until(condition):
    await asyncio.to_thread(wait_until, condition)
