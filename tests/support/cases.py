from pathlib import Path

from tests.support.corpus import json_lines


def cases(name):
    return json_lines((Path(__file__).parents[1] / "cases" / f"{name}.jsonl").read_bytes())
