import sys
from pathlib import Path

import pytest
from drf_spectacular.validation import validate_schema

from tests.support import corpus as recorded
from tests.support.programs import run
from tests.support.sites import serve, site_on

BATCH = recorded.BATCHES["texts"]


def test_the_schema_is_valid_and_lists_every_route(client):
    schema = client.get("/api/schema/").json()
    validate_schema(schema)
    assert {path.removeprefix("/api/batches/") for path in schema["paths"]} == {
        *("", "{id}/", "{id}/summary/", "{id}/search/", "{id}/results.jsonl", "{id}/results.csv"),
        *("{id}/items/", "{id}/items/{position}/", "{id}/items/{position}/window/"),
        *("{id}/table/", "{id}/table.csv", "{id}/table.jsonl", "{id}/table.xlsx"),
        *("{id}/items/{position}/report.md", "{id}/brief.html", "{id}/brief.xlsx"),
    }


@pytest.mark.once
def test_schemathesis_finds_no_500_and_no_breach(corpus, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance"
    checks += ",response_schema_conformance,response_headers_conformance,ignored_auth"
    # Made-up ids alone would only ever reach the 404.
    (tmp_path / "real.toml").write_text(
        f'[parameters]\n"path.id" = "{BATCH["id"]}"\n"path.position" = 10\n'
    )
    # Trying each boundary of each parameter takes long, so only the stricter database gets that.
    runs = [(["--config-file", "real.toml"], "coverage,fuzzing")]
    if corpus.is_sqlite:
        runs = [(["--config-file", "real.toml"], "fuzzing"), ([], "fuzzing")]
    with serve(**site_on(corpus, tmp_path)) as (url, _):
        for configuration, phases in runs:
            done = run(
                *(Path(sys.executable).with_name("schemathesis"), *configuration, "run"),
                *(f"{url}/api/schema/", "--checks", checks, "--seed", "1", "--max-examples", "10"),
                *("--phases", phases, "--suppress-health-check", "all"),
                *("--header", f"Authorization: Bearer {recorded.token_of(BATCH['user_id'])}"),
                cwd=tmp_path,
            )
            assert done.returncode == 0, done.stdout + done.stderr
            assert "Tested: 16" in done.stdout
