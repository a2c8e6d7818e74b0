import pytest
from langchain_openai import ChatOpenAI

from batch_reader.service.answers.limits import hourly_requests
from batch_reader.service.answers.remembering import in_the_process
from tests.support.model_server import SECRET, model_server


@pytest.fixture
def server():
    in_the_process.clear()
    hourly_requests.give_back("user-1", 10**9)
    with model_server() as running:
        yield running


@pytest.fixture
def model(server):
    """The real client. It keeps no connection, since each test has an event loop of its own."""
    options = {"max_retries": 0, "default_headers": {"Connection": "close"}}
    return ChatOpenAI(model="m", base_url=server.url, api_key=SECRET, **options)


@pytest.fixture
def limits(settings):
    def set_to(**values):
        settings.BATCH_READER = settings.BATCH_READER | values

    return set_to
