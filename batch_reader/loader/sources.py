"""Which batches a file or a folder stands for."""

import os
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from batch_reader.loader.contents import Contents
from batch_reader.loader.database import TemporaryDatabase
from batch_reader.loader.errors import Place, Problems, UnreadableExport
from batch_reader.loader.formats import Kind, kind_of
from batch_reader.loader.formats.deerflow import read_export
from batch_reader.loader.formats.reports import ReportFolder
from batch_reader.loader.formats.row_keys import KeyOption, KeyPattern
from batch_reader.loader.formats.runs import AnsweredTwice, Run
from batch_reader.loader.formats.tables import Table
from batch_reader.loader.grids import rows_in
from batch_reader.loader.listing import Listing, kind_of_the_file
from batch_reader.loader.opening import Opener, unpacked
from batch_reader.loader.paths import Source, is_a_grid, name_as_text, real, titles_of
from batch_reader.loader.records import json_file
from batch_reader.service.text.shortening import counted

# Beside this many results for each of them, text files are notes, such as a prompt or a job's id.
_RESULTS_FOR_A_NOTE = 10


class _SeparateRuns(Exception):
    pass


class Sources:
    """Reads files and folders into the database, each of them once."""

    def __init__(self, database: TemporaryDatabase, opener: Opener) -> None:
        self._database, self._opener = database, opener
        self._problems = Problems()
        self._key = KeyOption()
        self._titles: dict[Path, str] = {}
        self._read: dict[Source, Sequence[Contents]] = {}  # A path by its real one.

    def read(self, sources: list[Source], key: str) -> dict[Source, Sequence[Contents]]:
        """`key` spells the keys of a table's rows, unless it is empty."""
        paths = [source for source in sources if isinstance(source, Path)]
        files = [path for path in paths if not os.path.isdir(path)]  # noqa: PTH112
        listings = {source: Listing(source) for source in sources if source not in files}
        inside: list[Path] = []
        for listing in listings.values():
            listing.sort(self._problems, read_apart=files)
            inside += [*listing.exports, *listing.results]
        self._titles = titles_of([*inside, *paths])
        if key:
            to_compare = files if len(sources) > 1 else []  # Looking into a file may unpack it.
            tables = set(map(real, filter(_is_a_table, to_compare)))
            self._key = KeyOption(KeyPattern(key), is_for_several_tables=len(tables) > 1)
        found = {source: self._once(source, listings.get(source)) for source in sources}
        self._problems.raise_if_any()
        return found

    def _once(self, source: Source, listing: Listing | None = None) -> Sequence[Contents]:
        """The source's batches. If it cannot be read, there are none, and the problem is noted."""
        same = real(source) if isinstance(source, Path) else source
        if same not in self._read:
            self._read[same] = []
            with self._problems.noted():
                if listing:
                    self._read[same] = self._folder(listing, self._title(source))
                elif isinstance(source, Path):
                    self._read[same] = self._file(source, self._title(source))
        return self._read[same]

    def _title(self, source: Source) -> str:
        if isinstance(source, Path):
            return self._titles[real(source)]
        return f"{name_as_text(source[0].name)} and {len(source) - 1:,} more"

    def _file(self, path: Path, title: str) -> Sequence[Contents]:
        if is_a_grid(path):
            table, place = Table(self._database, path, title), Place(path, "row")
            with (
                unpacked(path, self._opener) as stream,
                place.named_in_refusals(),
                closing(rows_in(path, stream)) as grid,
            ):
                table.add_grid(grid, place, self._key)
            return [table]
        with json_file(path, self._opener) as file:
            if file.first is None:
                raise UnreadableExport(f"{path}, line 1: expected results, but the file is empty.")
            kind = kind_of(file.first)
            if kind is Kind.EXPORT:
                return read_export(self._database, file, title)
            if kind is Kind.RESULTS:
                run = Run(self._database, path, title)
                run.add_results(file, name_as_text(path.name))
                run.require_a_known_form()
                return [run]
            table = Table(self._database, path, title)
            if kind is Kind.OTHER_OBJECTS:
                table.add_objects(file, self._key)
            else:
                table.add_requests(file, self._key)
            return [table]

    def _folder(self, listing: Listing, title: str) -> Sequence[Contents]:
        if not (listing.results or listing.exports):
            return self._reports(listing, title)
        runs = self._runs(listing, title)
        batches = [*runs, *(batch for path in listing.exports for batch in self._once(path))]
        if self._problems:  # The counts below would be wrong.
            return []
        if len(listing.reports) * _RESULTS_FOR_A_NOTE > sum(batch.size for batch in batches):
            raise UnreadableExport(_both_ways(listing))
        unused = [] if len(runs) == 1 else listing.requests
        for batch in batches if len(batches) == 1 else runs:
            batch.folder_gaps = list(listing.gaps(*listing.reports, *unused))
        return batches

    def _reports(self, listing: Listing, title: str) -> Sequence[Contents]:
        gaps = list(listing.gaps(*listing.requests))
        if not (listing.reports or self._problems):
            problem = f"{listing.folder} has no results and no reports, at any depth."
            raise UnreadableExport(" ".join([problem, *gaps]))
        folder = ReportFolder(self._database, listing.folder, title)
        folder.add_reports(listing.reports, self._problems)
        folder.folder_gaps = gaps
        return [folder]

    def _runs(self, listing: Listing, title: str) -> list[Contents]:
        """One run of all the providers' files, or else each file by itself."""
        if len(listing.results) > 1 or (listing.results and listing.requests):
            run = Run(self._database, listing.folder, title)
            try:
                self._fill(run, listing)
            except _SeparateRuns:
                self._database.remove_items(run.id)
            else:
                return [run]
        return [batch for path in listing.results for batch in self._once(path)]

    def _fill(self, run: Run, listing: Listing) -> None:
        for path in listing.results:
            with self._problems.noted(), json_file(path, self._opener) as file:
                try:
                    run.add_results(file, name_as_text(path.relative_to(listing.folder)))
                except AnsweredTwice:
                    raise _SeparateRuns from None
        run.require_a_known_form()
        for path in listing.requests:
            with self._problems.noted(), json_file(path, self._opener) as file:
                run.add_requests(file)


def _is_a_table(path: Path) -> bool:
    """A pipe can be read only once, so we do not look into one."""
    if is_a_grid(path):
        return True
    try:
        kind = kind_of_the_file(path) if os.path.isfile(path) else None  # noqa: PTH113
    except UnreadableExport:  # It is refused when it is read, together with any others.
        return False
    return kind in (Kind.OTHER_OBJECTS, Kind.REQUESTS_WITHOUT_KEYS)


def _both_ways(listing: Listing) -> str:
    results = [*listing.exports, *listing.results]
    others = f" and {counted(len(results) - 1, 'other file')}" if len(results) > 1 else ""
    return (
        f"{listing.folder} could mean its {counted(len(listing.reports), 'report')}, such as "
        f"{listing.reports[0]}, or the results in {results[0]}{others}. For the results, name "
        "their files in place of the folder. For the reports, move the results out of the folder."
    )
