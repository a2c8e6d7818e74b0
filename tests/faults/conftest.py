import pytest

from tests.support import postgres


@pytest.fixture
def server():
    """A PostgreSQL server that the test may stop or reconfigure."""
    with postgres.cluster() as own:
        yield own
