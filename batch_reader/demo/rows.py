"""Whole rows of the host's tables, with its defaults for what is not given."""

import hashlib
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

_FAMILIES = {
    "file_exists": "file:.* exists",
    "file_non_empty": "file:.* non-empty",
    "file_written": "file_written:.*",
    "tests_passed": "tests_passed:.*",
}


def hex_id(*parts: object) -> str:
    """Looks like the host's random ids, but is the same in every run."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def batch_row(**given: Any) -> dict[str, Any]:
    moment = given.get("created_at", datetime.now(UTC))
    return {
        "submission_key": given["id"],
        "subagent_type": "general-purpose",
        "status": "completed",
        "max_live_items": 100,
        "max_running_items": 4,
        "max_attempts": 3,
        "execution_spec": {},
        "created_at": moment,
        "updated_at": moment,
        "completed_at": None,
        **given,
    }


def item_row(**given: Any) -> dict[str, Any]:
    moment = given.get("created_at", datetime.now(UTC))
    report = given.get("result")
    return {
        "id": f"batch-item-{hex_id(given['batch_id'], given['position'])}",
        "prompt": "",
        "acceptance_criteria": None,
        "acceptance_verdict": None,
        "status": "succeeded",
        "attempt": 1,
        "model_name": "example-model",
        "result": None,
        "result_preview": report and report[:2_000],
        "result_truncated": False,
        "error": None,
        "stop_reason": None,
        "token_usage": None,
        "started_at": None,
        "completed_at": None,
        "created_at": moment,
        "updated_at": moment,
        **given,
    }


def _leaf(criterion: str, holds: bool | str | None) -> dict[str, Any]:
    families = (each for each, form in _FAMILIES.items() if re.fullmatch(form, criterion))
    family = next(families, "undecidable")
    miss = (
        "no matching bash execution recorded" if family == "tests_passed" else "file does not exist"
    )
    details = {True: "evidence recorded", False: miss, None: "not deterministically checkable"}
    return {
        "criterion": criterion,
        "family": family,
        "checked": holds is not None,
        "holds": holds is True,
        "detail": holds if isinstance(holds, str) else details[holds],
    }


def verdict(checks: Mapping[str, bool | str | None]) -> dict[str, Any]:
    """From each criterion to True, to False or why it misses, or to None if it is unchecked."""
    leaves = [_leaf(criterion, holds) for criterion, holds in checks.items()]
    return {
        "source": "acceptance_checklist",
        "requirement": "delegation_acceptance_criteria",
        "leaves": leaves,
        "unchecked": [criterion for criterion, holds in checks.items() if holds is None],
        "all_hold": all(leaf["holds"] for leaf in leaves),
    }
