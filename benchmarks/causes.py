"""Batches in which every item's text is different, and all have one cause."""

import random
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

from batch_reader.demo.rows import verdict
from benchmarks import baselines, data, ours, scale
from benchmarks.timing import as_long, interleaved, report

# With a name, these have 63 and 125 characters.
_CHINESE_CRITERION = (
    "报告必须列出{}有限公司最近三个财年的营业收入和净利润以及主要客户名单"
    "并且为每一个数字注明可以公开查证的来源及其日期"
)
_CHINESE_ERROR = (
    "调用工商信息查询服务时出现问题，无法获取{}有限公司的年度报告，"
    "上游服务在多次重试之后仍然没有给出任何可用的内容，"
    "请检查该企业的名称是否与登记机关的记录完全一致，确认之后再重新提交这个任务，"
    "如果问题仍然存在请联系系统管理员并提供本次任务编号"
)
_ENGLISH_ERROR = (
    "Could not find an annual report for {} Holdings in the company register, so the review was "
    "abandoned. Check the spelling of the name and submit the item again."
)

_CITIES = ("北京", "上海", "深圳", "广州", "杭州", "成都", "武汉", "南京")
_BRAND_CHARACTERS = "华远东方海金石蓝天长河瑞丰祥泰安宏达盛昌恒信联永兴鼎新嘉德美凯龙腾飞博雅康"
_TRADES = ("科技", "物流", "纸业", "能源", "医药", "食品")
_SYLLABLES = [consonant + vowel for consonant in "bdgkmpsvz" for vowel in "aeio"]


def run(new_host: data.NewHost) -> None:
    host = new_host()
    data.add_batch(host, 10, 500, id="warm-up")
    for label, items in (
        ("5,000 Chinese criteria", chinese_criteria(5_000)),
        ("5,000 Chinese errors", chinese_errors(5_000)),
        ("100,000 English errors", english_errors(100_000)),
    ):
        batch_id = host.add_batch(*items)
        data.settle(host)
        works = partial(_one_cause, batch_id), partial(baselines.summary_loop, host, batch_id)
        as_long(f"Summary of {label}", *interleaved(*works, rounds=3))
        command = [sys.executable, "-m", scale.__name__, host.url, "summary", batch_id]
        megabytes = float(subprocess.check_output(command))
        report(f"Memory above idle: {label}", f"{megabytes:6.0f} MB (under 100)", megabytes < 100)


def chinese_criteria(count: int) -> Iterator[dict[str, Any]]:
    for name in _chinese_names(count):
        yield {"acceptance_verdict": verdict({_CHINESE_CRITERION.format(name): None})}


def chinese_errors(count: int) -> Iterator[dict[str, Any]]:
    for name in _chinese_names(count):
        yield {"status": "failed", "error": _CHINESE_ERROR.format(name)}


def english_errors(count: int) -> Iterator[dict[str, Any]]:
    choose = random.Random(0)
    for _ in range(count):
        name = "".join(choose.choices(_SYLLABLES, k=5)).title()
        yield {"status": "failed", "error": _ENGLISH_ERROR.format(name)}


def _chinese_names(count: int) -> Iterator[str]:
    choose = random.Random(0)
    for _ in range(count):
        brand = "".join(choose.choices(_BRAND_CHARACTERS, k=3))
        yield choose.choice(_CITIES) + brand + choose.choice(_TRADES)


def _one_cause(batch_id: str) -> None:
    ours.forget()
    summary = ours.invoke("summarize_batch", batch_id=batch_id)
    sizes = [group["items"] for group in summary["errors"] + summary["unmet_criteria"]]
    assert sizes == [summary["total_items"]], sizes
