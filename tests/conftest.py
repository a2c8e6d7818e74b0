import gc
import os
from contextlib import ExitStack
from unittest.mock import patch

import bcrypt
import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connections, transaction
from hypothesis import HealthCheck, settings as hypothesis_settings

from batch_reader.models import OwnerLink
from tests.support import corpus as recorded, postgres
from tests.support.factories import SCOPE
from tests.support.hosts import as_the_host, open_filled_host
from tests.support.reused_databases import PostgresDatabases, SQLiteFiles
from tests.support.sites import signed_in

hypothesis_settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=20,
    suppress_health_check=list(HealthCheck),
)
hypothesis_settings.register_profile(
    "thorough", hypothesis_settings.get_profile("quick"), max_examples=60
)
hypothesis_settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _databases(django_db_blocker):
    # pytest-django's own fixtures would create and roll back the host's database, which is
    # read-only to us and comes and goes with each test.
    with django_db_blocker.unblock():
        call_command("migrate", verbosity=0)
        yield
        connections.close_all()


@pytest.fixture(scope="session", autouse=True)
def _cheap_password_hashes():
    with patch("bcrypt.gensalt", return_value=bcrypt.gensalt(4)):
        yield


@pytest.fixture
def our_database():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@pytest.fixture(scope="session")
def postgres_url():
    if url := os.environ.get("TEST_POSTGRES_URI"):
        yield url
    else:
        with postgres.cluster() as server:
            yield server.url


@pytest.fixture(scope="session")
def _postgres_databases(postgres_url):
    with PostgresDatabases(postgres_url) as databases:
        yield databases


@pytest.fixture(scope="session", params=["sqlite", "postgres"])
def vendor(request):
    return request.param


@pytest.fixture(scope="session")
def new_host(request, tmp_path_factory):
    """Opens a host database that lasts as long as the given stack."""
    files = SQLiteFiles(tmp_path_factory)

    def open_on(stack, vendor, script=None):
        databases = files if vendor == "sqlite" else request.getfixturevalue("_postgres_databases")
        location = stack.enter_context(databases.filled_by(script))
        return stack.enter_context(open_filled_host(location))

    return open_on


def _in_use(new_host, vendor, script=None):
    with ExitStack() as stack:
        host = new_host(stack, vendor, script)
        with as_the_host(host.alias):
            yield host


@pytest.fixture
def host(new_host, vendor):
    """An empty host, on each database."""
    yield from _in_use(new_host, vendor)


@pytest.fixture
def sqlite_host(new_host):
    yield from _in_use(new_host, "sqlite")


@pytest.fixture
def postgres_host(new_host):
    yield from _in_use(new_host, "postgres")


@pytest.fixture
def corpus(new_host, vendor):
    """A host with the recorded rows, on each database."""
    yield from _in_use(new_host, vendor, recorded.FOLDER / f"{vendor}.sql")


@pytest.fixture
def sqlite_corpus(new_host):
    yield from _in_use(new_host, "sqlite", recorded.FOLDER / "sqlite.sql")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        repeats_a_journey = item.path.parent.name == "browser" and "postgres" in item.name
        if repeats_a_journey or item.path.name == "test_serve.py":
            item.add_marker("once")


def pytest_collection_finish():
    gc.freeze()  # What is imported by now stays, so no collection needs to look at it.


@pytest.fixture
def owner(our_database):
    """A client signed in as a local user who is linked to the factories' owner."""
    user = User.objects.create_user("linked")
    OwnerLink.objects.create(user=user, host_user_id=SCOPE.user_id)
    return signed_in(user)
