"""Which files a folder holds, and what each of them is."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from batch_reader.loader.errors import Problems, UnreadableExport
from batch_reader.loader.formats import Kind, kind_of
from batch_reader.loader.item import MAX_ITEMS, TOO_MANY
from batch_reader.loader.opening import cannot_be_read, unpacked
from batch_reader.loader.paths import Source, name_as_text, real
from batch_reader.loader.records import JsonFile
from batch_reader.service.text.shortening import clipped, counted

_MARKDOWN = re.compile(r"\.(md|markdown)$", re.IGNORECASE)
_REPORT = re.compile(r"\.(md|markdown|txt|json)$", re.IGNORECASE)
_JSON_LINES = re.compile(r"\.(jsonl|ndjson)(\.out)?(\.gz)?$", re.IGNORECASE)
# A packed file is opened unless its name says that it is something else, as in `.tar.gz`.
_MAY_BE_JSON = re.compile(r"(\.json|\.txt|\.json\.gz|(^|\.[^a-z.]+|/)[^./]*\.gz)$", re.IGNORECASE)
# Broken JSON may be a model's report. If it starts like this, it is results or requests, cut off.
_NO_REPORT = re.compile(
    rb'\s*[\[{].*"(?:(?:custom_id|recordId|result_truncated)"\s*:|role"\s*:\s*"(?:user|model)")',
    re.DOTALL,
)
_START_BYTES = 4_096
_ENDINGS_NAMED = 8
_ENDING_CHARS = 20


class Listing:
    """The files of a folder at any depth, without the hidden ones and its README."""

    def __init__(self, source: Source) -> None:
        """Several paths are listed as if they were all that their common folder has."""
        self.names: list[str] = []  # The paths in the folder of the files that may be read.
        self.passed_over: list[str] = []
        self.links_out: list[str] = []
        # `sort` fills these.
        self.reports: list[str] = []
        self.exports: list[Path] = []
        self.results: list[Path] = []
        self.requests: list[Path] = []
        self._typed: set[str] = set()  # The names of the files among several paths.
        if isinstance(source, Path):
            self.folder = source
            self._walk("")
        else:
            self._list_several([Path(os.path.abspath(path)) for path in source])  # noqa: PTH100

    def _list_several(self, paths: list[Path]) -> None:
        self.folder = Path(os.path.commonpath([it if it.is_dir() else it.parent for it in paths]))
        for path in paths:
            name = path.relative_to(self.folder).as_posix()
            if path.is_dir():
                self._walk("" if path == self.folder else f"{name}/")
            elif not path.is_file():
                raise UnreadableExport(f"{path} is neither a file nor a folder.")
            elif not _is_the_readme(name):
                self._typed.add(name)
                self.names.append(name)
        self.names = list(dict.fromkeys(self.names))

    def _walk(self, inside: str) -> None:
        try:
            entries = sorted(os.scandir(self.folder / inside), key=lambda entry: entry.name)
        except OSError as error:
            raise cannot_be_read(self.folder / inside, error) from error
        for entry in entries:
            name = inside + entry.name
            if entry.name.startswith("."):
                continue
            if entry.is_symlink():
                self._note_the_link(name)
            elif entry.is_dir():
                self._walk(f"{name}/")
            elif entry.is_file():
                self._note_the_file(name)
            if len(self.names) > 2 * MAX_ITEMS:  # Some may yet turn out to be no reports.
                raise UnreadableExport(f"{self.folder} has too many files: {TOO_MANY}")

    def _note_the_file(self, name: str) -> None:
        if not _is_the_readme(name):
            (self.names if _may_be_read(name) else self.passed_over).append(name)

    def _note_the_link(self, name: str) -> None:
        """Within the folder, a link adds only a file that is not read under its own name."""
        target, folder = real(self.folder / name), real(self.folder)
        if not target.is_relative_to(folder):
            self.links_out.append(name)
        elif os.path.isfile(target):  # noqa: PTH113
            own_name = target.relative_to(folder).as_posix()
            if not _may_be_read(own_name) or "/." in f"/{own_name}":
                self._note_the_file(name)

    def sort(self, problems: Problems, read_apart: Iterable[Path]) -> None:
        """Tells the files apart by their first records. `read_apart` are batches of their own."""
        for name in filter(_JSON_LINES.search, self.links_out):
            with problems.noted():
                link = self.folder / name
                raise UnreadableExport(f"{link} is a link out of its folder. Name the file itself.")
        for name in self.names:
            if _MARKDOWN.search(name):
                self.reports.append(name)
            else:
                with problems.noted():
                    self._sort_in(name, kind_of_the_file(self.folder / name))
        folder = real(self.folder)
        inside = (path for path in map(real, read_apart) if path.is_relative_to(folder))
        apart = {path.relative_to(folder).as_posix() for path in inside}
        self.reports = [name for name in self.reports if name not in apart]
        self.passed_over = [name for name in self.passed_over if name not in apart]

    def _sort_in(self, name: str, kind: Kind | None) -> None:
        if kind is Kind.EXPORT:
            self.exports.append(self.folder / name)
        elif kind is Kind.RESULTS:
            self.results.append(self.folder / name)
        elif kind is Kind.REQUESTS:
            self.requests.append(self.folder / name)
        elif kind is not Kind.REQUESTS_WITHOUT_KEYS and _REPORT.search(name):
            self.reports.append(name)
        elif name in self._typed and (self.folder / name).stat().st_size:
            raise UnreadableExport(
                f"{self.folder / name} holds no results, no requests with keys and no report, so "
                "it is no part of this batch. Name a table with --baseline."
            )
        else:
            self.passed_over.append(name)

    def gaps(self, *unused: str | Path) -> Iterator[str]:
        """What was not read. `unused` adds files that could have been."""
        endings = Counter(_ending_of(name) for name in (*self.passed_over, *unused))
        if endings:
            named = endings.most_common(_ENDINGS_NAMED)
            counts = [counted(count, f"{ending} file") for ending, count in named]
            if rest := endings.total() - sum(count for _, count in named):
                counts.append(f"{rest:,} more")
            yield f"Passed over: {', '.join(counts)}."
        if self.links_out:
            yield f"Not followed: {counted(len(self.links_out), 'link')} out of the folder."


def _is_the_readme(name: str) -> bool:
    return name.lower().partition(".")[0] == "readme" and "/" not in name


def _may_be_read(name: str) -> bool:
    return bool(_REPORT.search(name) or _JSON_LINES.search(name) or _MAY_BE_JSON.search(name))


def _ending_of(name: str | Path) -> str:
    return clipped(name_as_text(Path(name).suffix.lower()), _ENDING_CHARS) or "other"


def kind_of_the_file(path: Path) -> Kind | None:
    """None for a file that holds no JSON objects, and does not look as if it should."""
    with unpacked(path) as stream:
        start = stream.peek()[:_START_BYTES]
        try:
            first = JsonFile(path, stream).first
        except UnreadableExport:
            if _NO_REPORT.match(start) or _JSON_LINES.search(path.name):
                raise
            return None
    return None if first is None else kind_of(first)
