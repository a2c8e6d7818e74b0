from contextlib import contextmanager

import pytest

from batch_reader.loader.errors import UnreadableExport
from batch_reader.loader.load import load
from batch_reader.service import Scope
from tests.support.hosts import alias_of, all_rows, as_the_host

OF_FILES = Scope("default", "default")


@contextmanager
def loaded(*paths):
    exports = load(paths)
    with alias_of(exports.entry) as alias, as_the_host(alias):
        yield exports.batches


def rows_and_gaps(path, *columns):
    with loaded(path) as (batch,):
        return all_rows(batch.id, scope=OF_FILES, columns=list(columns)), batch.gaps


def refusal(path):
    with pytest.raises(UnreadableExport) as raised:
        load([path])
    return str(raised.value).removeprefix(str(path))
