"""A process of four readers. It prints how their reads ended."""

import hashlib
import json
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from batch_reader.standalone import BatchReaderToolkit, Scope

toolkit = BatchReaderToolkit(scope=Scope("user-1", "thread-1"), include=["read_batch_result"])
(tool,) = toolkit.get_tools()


def ending(position):
    content, arguments = "", {"batch_id": "b", "position": position}
    while (window := json.loads(tool.invoke(arguments)))["status"] == "ok":
        content += window["content"]
        if window["next_offset"] is None:
            intact = hashlib.sha256(content.encode()).hexdigest() == window["revision"]
            one_version = intact and len(set((json.loads(content)["result"] or "").split())) <= 1
            return "whole" if one_version else "mixed"
        arguments |= {"offset": window["next_offset"], "expected_revision": window["revision"]}
    return window["status"]


def read_for_a_while(seed):
    choose, endings = random.Random(seed), Counter()
    while endings.total() < 25 or not endings["whole"]:
        endings[ending(choose.randrange(60))] += 1
    return endings


with ThreadPoolExecutor(4) as pool:
    print(json.dumps(sum(pool.map(read_for_a_while, range(4)), Counter())))
