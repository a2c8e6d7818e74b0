from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from batch_reader.demo import research, suppliers
from batch_reader.demo.host import Host
from batch_reader.environment import set_up_django
from batches.database import host_database

SUPPLIERS = 600


def write_sample_database(folder: str, size: int = SUPPLIERS) -> Path:
    path = Path(folder, "deerflow.db")
    with closing(Host(path)) as host:
        host.create_tables()
        research.write_batches(host)
        suppliers.write_batches(host, size)
    return path


def run() -> None:
    from batch_reader.demo.transcript import Transcript  # LangChain is slow to import.

    with TemporaryDirectory(prefix="batch-reader-demo-") as folder:
        path = write_sample_database(folder)
        set_up_django(host_database(path), {})

        def retry(position: int) -> None:
            with closing(Host(path)) as host:
                research.retry(host, position)

        Transcript().play(retry)
