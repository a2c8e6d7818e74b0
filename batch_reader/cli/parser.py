"""The commands and their options. Each names the function that runs it, as `module.function`."""

import argparse
import re
from pathlib import Path
from typing import Any

_BATCH = "its id, a unique part of its id or title, a file of results, a table, or a folder"
_SHORTHANDS = {
    "status": "an execution status, such as failed",
    "acceptance": "holds, does_not_hold, unverified or no_criteria",
    "truncated": "true or false",
    "group": "the id of a group in the summary",
}


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print(f"batch-reader {version('batch-reader')}")
        parser.exit()


def parse(words: list[str]) -> dict[str, Any]:
    at = 0 if words[:1] != ["--deerflow"] else 2
    if words[at : at + 1] == ["manage"]:  # All that follows is Django's, --help included.
        return vars(_parser().parse_args(words[: at + 1])) | {"words": words[at + 1 :]}
    # argparse would take the value in `--sort -seconds` for an option.
    for index in reversed(range(len(words) - 1)):
        if words[index] == "--sort" and not words[index + 1].startswith("--"):
            words[index : index + 2] = [f"--sort={words[index + 1]}"]
    return vars(_parser().parse_args(words))


def address(text: str) -> str:
    match = re.fullmatch(r"\S+:([0-9]{1,5})", text.strip())
    if match is None or int(match[1]) > 65_535:
        raise ValueError(text)
    return match[0]


def _parser() -> argparse.ArgumentParser:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument(
        "--deerflow",
        metavar="FOLDER",
        type=Path,
        default=argparse.SUPPRESS,
        help="take the database, and who may read, from the config in DeerFlow's folder",
    )
    parser = argparse.ArgumentParser(
        prog="batch-reader",
        description="Read a batch's results: a file, a folder of reports, or DeerFlow's database, "
        "which BATCH_READER_DATABASE_URL names.",
        parents=[shared],
    )
    parser.add_argument(
        "--version", action=_Version, nargs=0, default=argparse.SUPPRESS, help="show the version"
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: str, purpose: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=purpose, description=purpose, parents=[shared])
        added.set_defaults(run=run)
        return added

    _add_reading_commands(command)

    export = command("export", "export.run", "write a batch's items, whole, to standard output")
    _add_the_batch(export, may_be_several_paths=True)
    export.add_argument("--format", dest="extension", choices=("jsonl", "csv"), type=str.lower)
    _add_output(export, "write here, and only if all goes well")
    _add_filters(export)

    requests = command(
        "requests",
        "resending.run",
        "copy the requests to send again: of the items that match, or else of all that failed, "
        "were cut or are empty",
    )
    requests.add_argument(
        "batch", nargs="+", metavar="RUN", help="the folder or the files of results and requests"
    )
    _add_the_key(requests)
    _add_the_baseline(requests)
    _add_output(requests, "write to this .jsonl file, and only if all goes well")
    _add_filters(requests)

    _add_files(command("check", "check.run", "test the connection to DeerFlow's database"))
    demo = command("demo", "demo.run", "show real tool calls on sample data")
    samples = demo.add_mutually_exclusive_group()
    samples.add_argument(
        "--exports", metavar="FOLDER", type=Path, help="instead, write two sample exports there"
    )
    what = "instead, write a provider's sample run and its labels there"
    samples.add_argument("--run", dest="run_folder", metavar="FOLDER", type=Path, help=what)

    mcp = command("mcp", "mcp.run", "serve the tools to an MCP client, over stdio")
    mcp.add_argument("--user", metavar="ID", help="the DeerFlow user whose batches are read")
    mcp.add_argument("--thread", metavar="ID", help="only this thread's batches")
    mcp.add_argument("--model", metavar="PROVIDER:NAME", help="adds ask_batch, which costs tokens")
    mcp.add_argument("--output-dir", metavar="FOLDER", type=Path, help="adds save_as")
    mcp.add_argument("--demo", action="store_true", help="serve temporary sample data")

    serve = command("serve", "site.serve", "run the site for owners and admins")
    serve.add_argument("--bind", default="127.0.0.1:8000", metavar="HOST:PORT", type=address)
    serve.add_argument("--demo", action="store_true", help="serve temporary sample data")

    for each in (mcp, serve):
        _add_files(each)

    command("manage", "site.manage", "run a Django command on the site")
    return parser


def _add_reading_commands(command: Any) -> None:
    batches = command("batches", "reading.batches", "list batches, newest first")
    _add_files(batches)
    batches.add_argument("--title", help="a part of the title")
    batches.add_argument("--status", help="such as running")
    batches.add_argument("--user", metavar="ID")
    batches.add_argument("--thread", metavar="ID")
    batches.add_argument("--before", metavar="ID", help="only those older than this batch")
    batches.add_argument("--limit", help="1 to 200 (default: 50)")

    summary = command("summary", "reading.summary", "say what was found, what failed and why")
    _add_output(summary, "write a brief to this .html or .xlsx file")
    table = command("table", "reading.table", "show what the reports found, as a table")
    show = command("show", "reading.show", "show one item")
    ask = command("ask", "ask.run", "have a model answer one question about each report")
    for each in (summary, table, ask, show):
        _add_the_batch(each, may_be_several_paths=each in (summary, table))
    what = "count this column, in place of the fields that are found"
    summary.add_argument("--field", dest="fields", action="append", metavar="NAME", help=what)
    _add_the_baseline(summary)
    what = "the baseline's column that the first field should agree with (default: its own name)"
    summary.add_argument("--against", metavar="NAME", help=what)
    show.add_argument("key", metavar="KEY", help="the item's key, or its #position")

    asked = ask.add_argument("question", metavar="QUESTION", help="about one report, or --fill")
    asked.required = False  # With nargs="?", it could not follow an option.
    ask.add_argument("--fill", metavar="NAME", help="a field: only its empty cells are asked")
    ask.add_argument("--many", action="store_true", help="all choices that apply, or find themes")
    ask.add_argument(
        "--choice", "--choices", dest="choices", action="append", help="an allowed answer"
    )
    ask.add_argument("--model", metavar="PROVIDER:NAME", help="default: BATCH_READER_MODEL")
    ask.add_argument("--yes", action="store_true", help="ask many reports without confirming")
    _add_table_options(table)
    table.add_argument(
        "--findings", action="store_true", help="also show the reports' five leading fields"
    )
    _add_table_options(ask)
    for each in (batches, summary, table, ask, show):
        each.add_argument("--json", action="store_true", help="print the API's JSON")


def _add_table_options(table: argparse.ArgumentParser) -> None:
    many: dict[str, Any] = {"action": "append", "metavar": "NAME"}
    table.add_argument(
        "--column",
        "--columns",
        dest="columns",
        **many,
        help="built in, or a key, label or heading of the reports",
    )
    table.add_argument("--group-by", **many, help="one row for each value")
    table.add_argument("--sort", metavar="NAME", help="-NAME for descending")
    table.add_argument("--sample", metavar="N", help="keep N of the matches, drawn evenly")
    _add_the_baseline(table)
    table.add_argument("--limit", help="rows: 1 to 500 (default: 50, or all with --output)")
    table.add_argument("--offset", help="rows to skip")
    table.add_argument("--cell-chars", help="1 to 8000 (default: 400)")
    _add_output(table, "all rows, as .csv, .jsonl or .xlsx")
    _add_filters(table)


def _add_the_batch(command: argparse.ArgumentParser, *, may_be_several_paths: bool) -> None:
    if may_be_several_paths:
        what = f"{_BATCH}; several paths are one batch"
        command.add_argument("batch", nargs="+", metavar="BATCH", help=what)
    else:
        command.add_argument("batch", metavar="BATCH", help=_BATCH)
    _add_the_key(command)


def _add_the_baseline(command: argparse.ArgumentParser) -> None:
    what = "another batch, such as your table of labels; its columns are baseline.NAME"
    command.add_argument("--baseline", metavar="BATCH", help=what)


def _add_the_key(command: argparse.ArgumentParser) -> None:
    what = "the key of a table's rows, such as task_{index}: {COLUMN}, {index} from 0, {row} from 1"
    command.add_argument("--key", dest="key_pattern", metavar="PATTERN", help=what)


def _add_output(command: argparse.ArgumentParser, what: str) -> None:
    command.add_argument("--output", metavar="FILE", help=what)
    command.add_argument("--force", action="store_true", help="let --output replace a file")


def _add_files(command: argparse.ArgumentParser) -> None:
    what = "read these files of results, tables or folders in place of the database"
    command.add_argument("files", nargs="*", metavar="FILE", help=what)
    _add_the_key(command)


def _add_filters(command: argparse.ArgumentParser) -> None:
    example = "such as 'Risk rating = high'; all must hold"
    command.add_argument("--where", action="append", metavar="CONDITION", help=example)
    for name, accepts in _SHORTHANDS.items():
        command.add_argument(f"--{name}", help=accepts)
