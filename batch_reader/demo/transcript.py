"""Real tool calls on the demo's batch, told as an agent would make them."""

import hashlib
import json
from collections.abc import Callable
from typing import Any

from batch_reader.demo.research import THREAD_ID, USER_ID
from batch_reader.demo.suppliers import SECOND_TITLE
from batch_reader.presentation.terminal import rendered_bars, rendered_table
from batch_reader.presentation.wording import figure
from batch_reader.service import Scope
from batch_reader.service.text.shortening import abridge, printable
from batch_reader.tools import BatchReaderToolkit


class Transcript:
    def __init__(self) -> None:
        toolkit = BatchReaderToolkit(scope=Scope(USER_ID, THREAD_ID))
        self.tools = {tool.name: tool for tool in toolkit.get_tools()}
        self.batch_id = ""

    def play(self, retry: Callable[[int], None]) -> None:
        print("Real tool calls on a temporary database. Its reports are model-written samples.")
        self.what_was_found()
        unmet_position = self.what_failed()
        self.find_a_passage("OVERHEAD WIRES")
        revision = self.read_whole(unmet_position)
        print(f"\nThe host retries item {unmet_position} while it is being read")
        retry(unmet_position)
        answer = self.read(position=unmet_position, offset=4_000, expected_revision=revision)
        _say(f"{answer['status']}: windows of two versions are never mixed")

    def what_was_found(self) -> None:
        print("\nWhat did the supplier review find?")
        batches = self.call("list_batches")["batches"]
        batch_id = next(each["batch_id"] for each in batches if each["title"] == SECOND_TITLE)
        risk, revenue, *_ = self.call("summarize_batch", batch_id=batch_id)["report_fields"]
        _say(f"{risk['name']}, in {risk['reports']} reports")
        for line in rendered_bars(risk["values"]).splitlines():
            _say(line)
        median = figure(revenue["numbers"]["median"], revenue["numbers"]["unit"])
        _say(f"{revenue['name']}: median {median}, highest at {revenue['highest'][0]}")
        print("\nWhich high-risk suppliers are being sued, largest first?")
        self.tabulate(
            batch_id,
            columns=["item_key", "Risk rating", "Annual revenue"],
            where=["Risk rating = high", "report has word sued"],
            sort="-Annual revenue",
            limit=4,
            cell_chars=36,
        )
        print("\nEach value is shown as the model wrote it, and counted as it was meant")
        self.tabulate(batch_id, group_by=["Risk rating"], columns=["sum(Annual revenue)"])

    def tabulate(self, batch_id: str, **arguments: Any) -> None:
        table = self.call("tabulate_batch", batch_id=batch_id, **arguments)
        for line in rendered_table(table["columns"], table["rows"]).splitlines():
            _say(line)
        _say(f"{table['total']} items match")

    def what_failed(self) -> int:
        print("\nWhat failed, and why?")
        newest = self.call("list_batches")["batches"][0]
        _say(f"newest: {newest['title']} ({newest['status']})")
        self.batch_id = newest["batch_id"]
        summary = self.call("summarize_batch", batch_id=self.batch_id)
        for label, counts in (("execution", "counts"), ("acceptance", "acceptance")):
            _say(
                f"{label}: " + ", ".join(f"{n} {name}" for name, n in summary[counts].items() if n)
            )
        for group in summary["errors"]:
            _say(f"{group['items']} failed like this: {group['error']}")
        unmet = next(g for g in summary["unmet_criteria"] if g["outcome"] == "does_not_hold")
        _say(f"{unmet['items']} succeeded, but this does not hold: {unmet['criterion']}")
        return int(unmet["positions"][0])

    def find_a_passage(self, text: str) -> None:
        print(f"\nWhich report mentions {text.lower()}?")
        match = self.call("search_batch_results", batch_id=self.batch_id, text=text)["matches"][0]
        offset = match["offsets"][0]
        _say(f"item {match['position']} ({match['item_key']}), {offset:,} characters in")
        window = self.read(
            position=match["position"],
            offset=offset,
            max_chars=82,
            expected_revision=match["revision"],
        )
        _say(f"“{window['content']}…”")

    def read_whole(self, position: int) -> str:
        print(f"\nWhat exactly does item {position} say?")
        document = ""
        continuation: dict[str, Any] = {}
        while True:
            window = self.read(position=position, **continuation)
            document += window["content"]
            _say(f"{len(document):,} of {window['total_chars']:,} characters")
            if window["next_offset"] is None:
                break
            continuation = {
                "offset": window["next_offset"],
                "expected_revision": window["revision"],
            }
        intact = hashlib.sha256(document.encode()).hexdigest() == window["revision"]
        _say(f"joined, the windows {'hash' if intact else 'DO NOT hash'} to the revision")
        item = json.loads(document)
        _say(f"report: {item['result'].splitlines()[0]}")
        for leaf in item["acceptance_verdict"]["leaves"]:
            word = (
                ("holds" if leaf["holds"] else "does not hold") if leaf["checked"] else "UNVERIFIED"
            )
            _say(f"{word}: {leaf['criterion']}")
        return str(window["revision"])

    def read(self, **arguments: Any) -> Any:
        return self.call("read_batch_result", batch_id=self.batch_id, **arguments)

    def call(self, name: str, **arguments: Any) -> Any:
        shown = ", ".join(
            key
            if key == "batch_id"
            else f"{key}={abridge(json.dumps(value), 16 if 'revision' in key else 90)}"
            for key, value in arguments.items()
        )
        print(f"  > {name}({shown})")
        return json.loads(self.tools[name].invoke(arguments))


def _say(line: str) -> None:
    print(f"      {printable(line)}")
