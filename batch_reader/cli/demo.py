from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from batch_reader.demo import research, suppliers, tickets
from batch_reader.demo.host import Host
from batch_reader.environment import set_up_django
from batch_reader.presentation.exports.files import FILES, Writing
from batch_reader.service import Operator
from batch_reader.service.catalog.naming import find_batch
from batch_reader.service.query.query import Query
from batch_reader.service.session import Session
from batches.database import host_database

SUPPLIERS = 600

_OF_THE_RUN = ("run", "labels.csv")
_EXPORTS = {"first.jsonl": suppliers.FIRST_TITLE, "second.jsonl": suppliers.SECOND_TITLE}


def write_sample_database(folder: str | Path, size: int = SUPPLIERS) -> Path:
    path = Path(folder, "deerflow.db")
    with closing(Host(path)) as host:
        host.create_tables()
        research.write_batches(host)
        suppliers.write_batches(host, size)
    return path


def run(exports: Path | None, run_folder: Path | None) -> None:
    if run_folder:
        _write_the_run(run_folder)
        return
    with TemporaryDirectory(prefix="batch-reader-demo-") as folder:
        path = write_sample_database(folder)
        set_up_django(host_database(path), {})
        if exports:
            _write_exports(exports)
        else:
            _play(path)


def _make_room(folder: Path, names: Iterable[str]) -> None:
    """The folder may hold the user's own files, so nothing is replaced."""
    for path in map(folder.joinpath, names):
        if path.exists():
            raise FileExistsError(f"{path} exists already.")
    folder.mkdir(parents=True, exist_ok=True)


def _write_the_run(folder: Path) -> None:
    _make_room(folder, _OF_THE_RUN)
    tickets.write_run(folder)
    print(*map(folder.joinpath, _OF_THE_RUN), sep="\n")


def _write_exports(folder: Path) -> None:
    _make_room(folder, _EXPORTS)
    session = Session(Operator())
    for name, title in _EXPORTS.items():
        whole = session.export(session.read(find_batch, title).id, Query.parse({}))
        with (folder / name).open("xb") as file:
            file.writelines(FILES["results.jsonl"].chunks(Writing(whole)))
        print(folder / name)


def _play(database: Path) -> None:
    from batch_reader.demo.transcript import Transcript  # LangChain is slow to import.

    def retry(position: int) -> None:
        with closing(Host(database)) as host:
            research.retry(host, position)

    Transcript().play(retry)
