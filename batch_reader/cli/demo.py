from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from batch_reader.demo import research, suppliers
from batch_reader.demo.host import Host
from batch_reader.environment import set_up_django
from batch_reader.presentation.exports.files import FILES, Writing
from batch_reader.service import Operator
from batch_reader.service.catalog.naming import find_batch
from batch_reader.service.query.query import Query
from batch_reader.service.session import Session
from batches.database import host_database

SUPPLIERS = 600

_EXPORTS = {"first.jsonl": suppliers.FIRST_TITLE, "second.jsonl": suppliers.SECOND_TITLE}


def write_sample_database(folder: str | Path, size: int = SUPPLIERS) -> Path:
    path = Path(folder, "deerflow.db")
    with closing(Host(path)) as host:
        host.create_tables()
        research.write_batches(host)
        suppliers.write_batches(host, size)
    return path


def run(exports: Path | None) -> None:
    with TemporaryDirectory(prefix="batch-reader-demo-") as folder:
        path = write_sample_database(folder)
        set_up_django(host_database(path), {})
        if exports:
            _write_exports(exports)
        else:
            _play(path)


def _write_exports(folder: Path) -> None:
    """The folder may hold the user's own exports, so nothing is replaced."""
    for path in map(folder.joinpath, _EXPORTS):
        if path.exists():
            raise FileExistsError(f"{path} exists already.")
    folder.mkdir(parents=True, exist_ok=True)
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
