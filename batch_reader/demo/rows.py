"""Whole rows of the host's tables, with its defaults for what is not given."""

import hashlib
from datetime import UTC, datetime
from typing import Any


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


def verdict(checks: dict[str, bool | None]) -> dict[str, Any]:
    """From each criterion to whether it holds, or to None if it cannot be checked."""
    details = {
        True: "evidence recorded",
        False: "recorded evidence does not match",
        None: "not deterministically checkable",
    }
    leaves = [
        {
            "criterion": criterion,
            "family": "undecidable" if holds is None else criterion.partition(":")[0],
            "checked": holds is not None,
            "holds": bool(holds),
            "detail": details[holds],
        }
        for criterion, holds in checks.items()
    ]
    return {
        "source": "acceptance_checklist",
        "requirement": "delegation_acceptance_criteria",
        "leaves": leaves,
        "unchecked": [criterion for criterion, holds in checks.items() if holds is None],
        "all_hold": all(checks.values()),
    }
