from pathlib import Path

from tests.support.corpus import json_lines


def cases(name, having=None):
    """The file's lines, or only those with the key `having`."""
    lines = json_lines((Path(__file__).parents[1] / "cases" / f"{name}.jsonl").read_bytes())
    return [line for line in lines if having is None or having in line]
