"""A folder of reports, one in each text file."""

import io
import json
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from batch_reader.loader.contents import MAX_ITEMS, TOO_MANY, Contents, Item
from batch_reader.loader.errors import UnreadableExport
from batch_reader.loader.paths import leads_out, name_as_text
from batch_reader.loader.records import MAX_RECORD_MB, MB, NOT_TEXT
from batch_reader.service.text.shortening import counted

_ENDINGS = (".md", ".txt")


class ReportFolder(Contents):
    """Its records are the `reports`. Hidden files and folders are passed over."""

    def __init__(self, file_title: str, folder: Path) -> None:
        super().__init__(file_title)
        self.folder, self.links_out = folder, 0
        self.reports: list[str] = []  # Their paths in the folder.
        self._walk("")
        self._stems = Counter(name.rpartition(".")[0] for name in self.reports)

    def _walk(self, inside: str) -> None:
        for entry in list(os.scandir(self.folder / inside)):
            if entry.name.startswith("."):
                continue
            if entry.is_symlink():
                self._note_the_link(inside + entry.name)
            elif entry.is_dir():
                self._walk(f"{inside}{entry.name}/")
            elif entry.is_file() and entry.name.lower().endswith(_ENDINGS):
                self.reports.append(inside + entry.name)
            if len(self.reports) > MAX_ITEMS:
                raise UnreadableExport(f"{self.folder} has too many reports: {TOO_MANY}")

    def _note_the_link(self, name: str) -> None:
        """Within the folder, a link adds only a report that is not read under its own name."""
        link, is_a_report = self.folder / name, name.lower().endswith(_ENDINGS)
        if leads_out(link, self.folder):
            self.links_out += is_a_report or os.path.isdir(link)  # noqa: PTH112
        elif is_a_report and link.is_file():
            target = link.resolve().relative_to(self.folder.resolve())
            if target.suffix.lower() not in _ENDINGS or "/." in f"/{target.as_posix()}":
                self.reports.append(name)

    def item_of(self, record: str) -> Item:
        with (self.folder / record).open("rb") as file:
            if os.fstat(file.fileno()).st_size > MAX_RECORD_MB * MB:
                raise ValueError(f"expected a report of at most {MAX_RECORD_MB} MB.")
            content = file.read()
        try:
            report = io.TextIOWrapper(io.BytesIO(content), json.detect_encoding(content)).read()
        except UnicodeError:
            raise ValueError(NOT_TEXT) from None
        stem = record.rpartition(".")[0]
        key = stem if self._stems[stem] == 1 else record
        return Item(item_key=name_as_text(key), status="succeeded", result=report)

    def gaps(self) -> Iterator[str]:
        if self.links_out:
            yield f"Not followed: {counted(self.links_out, 'link')} out of the folder."
