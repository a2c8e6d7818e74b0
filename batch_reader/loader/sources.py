"""Which batches a file or a folder stands for."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from batch_reader.loader.contents import Contents
from batch_reader.loader.database import TemporaryDatabase
from batch_reader.loader.errors import Problems, UnreadableExport
from batch_reader.loader.formats import Kind, kind_of
from batch_reader.loader.formats.deerflow import read_export
from batch_reader.loader.formats.reports import ReportFolder
from batch_reader.loader.formats.runs import AnsweredTwice, Run
from batch_reader.loader.listing import Listing
from batch_reader.loader.opening import Opener, unpacked
from batch_reader.loader.paths import name_as_text, real, titles_of
from batch_reader.loader.records import JsonFile
from batch_reader.service.text.shortening import counted

# Beside this many results for each of them, text files are notes, such as a prompt or a job's id.
_RESULTS_FOR_A_NOTE = 10
_UNKNOWN = (
    "expected results in the form of DeerFlow or of a provider: an item_key, or a custom_id "
    'with a response or a result. From pandas, save them unflattened, with orient="records".'
)


class _SeparateRuns(Exception):
    pass


class Sources:
    """Reads files and folders into the database, each of them once."""

    def __init__(self, database: TemporaryDatabase, opener: Opener) -> None:
        self._database, self._opener = database, opener
        self._problems = Problems()
        self._titles: dict[Path, str] = {}
        self._read: dict[Path, Sequence[Contents]] = {}  # By real path.

    def read(self, paths: list[Path]) -> dict[Path, Sequence[Contents]]:
        listings = {path: Listing(path) for path in paths if os.path.isdir(path)}  # noqa: PTH112
        inside: list[Path] = []
        for listing in listings.values():
            listing.sort(self._problems)
            inside += [*listing.exports, *listing.results]
        self._titles = titles_of([*inside, *paths])
        found = {path: self._once(path, listings.get(path)) for path in paths}
        self._problems.raise_if_any()
        return found

    def _once(self, path: Path, listing: Listing | None = None) -> Sequence[Contents]:
        """The path's batches. If it cannot be read, there are none, and the problem is noted."""
        if real(path) not in self._read:
            self._read[real(path)] = []
            with self._problems.noted():
                self._read[real(path)] = self._folder(listing) if listing else self._file(path)
        return self._read[real(path)]

    def _title(self, path: Path) -> str:
        return self._titles[real(path)]

    @contextmanager
    def _opened(self, path: Path) -> Iterator[JsonFile]:
        with unpacked(path, self._opener) as stream:
            file = JsonFile(path, stream)
            with file.naming_the_place():
                yield file

    def _file(self, path: Path) -> Sequence[Contents]:
        with self._opened(path) as file:
            if file.first is None:
                raise UnreadableExport(f"{path}, line 1: expected results, but the file is empty.")
            kind = kind_of(file.first)
            if kind is Kind.EXPORT:
                return read_export(self._database, file, self._title(path))
            if kind is Kind.OTHER_OBJECTS:
                raise ValueError(_UNKNOWN)
            if kind is not Kind.RESULTS:
                raise ValueError("expected a batch's results, but these are requests.")
            run = Run(self._database, path, self._title(path))
            run.add_results(file, name_as_text(path.name))
        run.require_a_known_form()
        return [run]

    def _folder(self, listing: Listing) -> Sequence[Contents]:
        if not (listing.results or listing.exports):
            return self._reports(listing)
        runs = self._runs(listing)
        batches = [*runs, *(batch for path in listing.exports for batch in self._once(path))]
        if self._problems:  # The counts below would be wrong.
            return []
        if len(listing.reports) * _RESULTS_FOR_A_NOTE > sum(batch.size for batch in batches):
            raise UnreadableExport(_both_ways(listing))
        unused = [] if len(runs) == 1 else listing.requests
        for batch in batches if len(batches) == 1 else runs:
            batch.folder_gaps = list(listing.gaps(*listing.reports, *unused))
        return batches

    def _reports(self, listing: Listing) -> Sequence[Contents]:
        gaps = list(listing.gaps(*listing.requests))
        if not (listing.reports or self._problems):
            problem = f"{listing.folder} has no results and no reports, at any depth."
            raise UnreadableExport(" ".join([problem, *gaps]))
        folder = ReportFolder(self._database, listing.folder, self._title(listing.folder))
        folder.add_reports(listing.reports, self._problems)
        folder.folder_gaps = gaps
        return [folder]

    def _runs(self, listing: Listing) -> list[Contents]:
        """One run of all the providers' files, or else each file by itself."""
        if len(listing.results) > 1 or (listing.results and listing.requests):
            run = Run(self._database, listing.folder, self._title(listing.folder))
            try:
                self._fill(run, listing)
            except _SeparateRuns:
                self._database.remove_items(run.id)
            else:
                return [run]
        return [batch for path in listing.results for batch in self._once(path)]

    def _fill(self, run: Run, listing: Listing) -> None:
        for path in listing.results:
            with self._problems.noted(), self._opened(path) as file:
                try:
                    run.add_results(file, name_as_text(path.relative_to(listing.folder)))
                except AnsweredTwice:
                    raise _SeparateRuns from None
        run.require_a_known_form()
        for path in listing.requests:
            with self._problems.noted(), self._opened(path) as file:
                run.add_requests(file)


def _both_ways(listing: Listing) -> str:
    results = [*listing.exports, *listing.results]
    others = f" and {counted(len(results) - 1, 'other file')}" if len(results) > 1 else ""
    return (
        f"{listing.folder} could mean its {counted(len(listing.reports), 'report')}, such as "
        f"{listing.reports[0]}, or the results in {results[0]}{others}. For the results, name "
        "their files in place of the folder. For the reports, move the results out of the folder."
    )
