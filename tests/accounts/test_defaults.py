"""Which of DeerFlow's ways in a site has when nothing is set."""

import requests

from tests.support.corpus import ANALYST, token_of
from tests.support.sites import serve, session_at, site_on

TOKEN = {"Authorization": f"Bearer {token_of(ANALYST['id'])}"}


def test_with_only_a_url_both_ways_in_are_off_and_it_says_how_to_go_on(sqlite_corpus, tmp_path):
    site_on(sqlite_corpus, tmp_path)
    with serve(DATABASE_URL=sqlite_corpus.url, HOME=tmp_path) as (url, output):
        with session_at(url, ANALYST["email"], ANALYST["password"]) as session:
            assert session.get(f"{url}/api/batches/").status_code == 403
        assert requests.get(f"{url}/api/batches/", headers=TOKEN).status_code == 403
        assert requests.post(f"{url}/mcp", headers=TOKEN).status_code == 401
        for said in (output(), requests.get(f"{url}/accounts/login/").text):
            for phrase in ("logins are off", "--deerflow", "BATCH_READER_HOST_PASSWORDS=true"):
                assert phrase in said
        assert "BATCH_READER_HOST_TOKENS=true" in output()


def test_with_deerflows_folder_logins_are_on_under_its_rules(sqlite_corpus, tmp_path):
    site_on(sqlite_corpus, tmp_path)
    database = f"database: {{sqlite_dir: {sqlite_corpus.location.parent}}}\n"
    (config := tmp_path / "config.yaml").write_text(
        database + "authorization: {enabled: true, provider: {use: 'company:Provider'}}"
    )
    with serve("--deerflow", ".", cwd=tmp_path, HOME=tmp_path) as (url, output):
        assert "accounts are refused" in output()
        with session_at(url, ANALYST["email"], ANALYST["password"]) as session:
            assert session.get(f"{url}/api/batches/").status_code == 403
        config.write_text(database)
        with session_at(url, ANALYST["email"], ANALYST["password"]) as session:
            assert session.get(f"{url}/api/batches/").ok
        assert requests.get(f"{url}/api/batches/", headers=TOKEN).status_code == 403
