"""`batch-reader`. The commands are the operator's, and are not scoped to an owner."""

import argparse
import os
import sys
from collections.abc import Sequence

from django.core.exceptions import ImproperlyConfigured

from batch_reader.cli import check, demo, export, site
from batch_reader.presentation.exports import FORMATS
from batch_reader.presentation.terminal import printable
from batch_reader.service import ReaderError
from batch_reader.service.filters import FILTER_ARGUMENTS


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        if words[:1] == ["manage"]:  # All that follows is Django's, --help included.
            site.manage(words[1:])
        else:
            options = vars(_parser().parse_args(words))
            options.pop("run")(**options)
    except BrokenPipeError:  # Piped into `head`. Python must not try to flush again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (ImproperlyConfigured, ReaderError, OSError) as error:
        print(f"batch-reader: {printable(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="batch-reader",
        description="Read DeerFlow's batch results. BATCH_READER_DATABASE_URL names its database.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    command = commands.add_parser("demo", help="show real tool calls on sample data")
    command.set_defaults(run=demo.run)

    command = commands.add_parser("check", help="test the connection to DeerFlow's database")
    command.set_defaults(run=check.run)

    command = commands.add_parser("serve", help="run the site for owners and admins")
    command.add_argument("--bind", default="127.0.0.1:8000", metavar="HOST:PORT", type=site.address)
    command.add_argument("--demo", action="store_true", help="serve temporary sample data")
    command.set_defaults(run=site.serve)

    command = commands.add_parser("export", help="write a batch's items to standard output")
    command.add_argument("batch_id", metavar="BATCH_ID", type=str.strip)
    command.add_argument("--format", dest="extension", choices=FORMATS, type=str.lower)
    command.add_argument("--output", metavar="FILE", help="write here, and only if all goes well")
    for argument in FILTER_ARGUMENTS:
        command.add_argument(f"--{argument.name}", help=argument.accepts)
    command.set_defaults(run=export.run)

    commands.add_parser("manage", help="run a Django command on the site")
    return parser
