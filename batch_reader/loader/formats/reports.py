"""A folder of reports, one in each text file."""

import io
import json
import os
from collections import Counter
from pathlib import Path

from batch_reader.loader.contents import Contents
from batch_reader.loader.errors import NOT_TEXT, Problems, UnreadableExport
from batch_reader.loader.item import MAX_ITEMS, TOO_MANY, Item, as_a_report
from batch_reader.loader.opening import MAX_RECORD_MB, MB, cannot_be_read
from batch_reader.loader.paths import name_as_text


class ReportFolder(Contents):
    def add_reports(self, names: list[str], problems: Problems) -> None:
        """`names` are their paths in the folder."""
        if len(names) > MAX_ITEMS:
            raise UnreadableExport(f"{self.path} has too many reports: {TOO_MANY}")
        # `a.md` is `a`, unless `a.txt` is too. `a.md.txt` is `a.md`, unless that file exists.
        claims = Counter(name.rpartition(".")[0] for name in names) + Counter(names)
        for name in names:
            stem = name.rpartition(".")[0]
            key = name_as_text(stem if claims[stem] == 1 else name)
            with problems.noted():
                report = as_a_report(_read(self.path / name))
                self.add(Item(item_key=key, status="succeeded", result=report))


def _read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_size > MAX_RECORD_MB * MB:
                raise UnreadableExport(f"{path}: expected a report of at most {MAX_RECORD_MB} MB.")
            content = file.read()
        return io.TextIOWrapper(io.BytesIO(content), json.detect_encoding(content)).read()
    except UnicodeError:
        raise UnreadableExport(f"{path}: {NOT_TEXT}") from None
    except OSError as error:
        raise cannot_be_read(path, error) from error
