import json
from pathlib import Path

from batch_reader.service import Scope

FOLDER = Path(__file__).parents[1] / "corpus"


def json_lines(content):
    return [json.loads(line) for line in content.split(b"\n") if line]


CALLS = json_lines((FOLDER / "calls.jsonl").read_bytes())
BATCHES = {batch["name"]: batch for batch in json.loads((FOLDER / "manifest.json").read_bytes())}
ACCOUNTS = json.loads((FOLDER / "accounts.json").read_bytes())
ANALYST = next(account for account in ACCOUNTS if account["email"].startswith("analyst"))


def scope_of(batch):
    return Scope(batch["user_id"], batch["thread_id"])


def position_of(batch, case):
    return next(int(position) for position, name in batch["cases"].items() if name == case)


def token_of(user_id):
    account = next(account for account in ACCOUNTS if account["id"] == user_id)
    return next(pat["token"] for pat in account["pats"] if pat["kind"] == "valid")


def bearer(batch):
    return {"Authorization": f"Bearer {token_of(batch['user_id'])}"}
