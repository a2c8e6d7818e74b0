from django.core import checks
from django.core.management import call_command


def messages(**options):
    return {message.id: message for message in checks.run_checks(**options)}


def test_a_sound_host_with_extra_columns_passes(host):
    host.execute("ALTER TABLE subagent_batch_items ADD COLUMN novelty text")
    host.execute("ALTER TABLE subagent_batch_items DROP COLUMN result_artifact")
    assert messages(databases=[host.alias]) == {}


def test_a_missing_table_is_named(host):
    host.execute("DROP TABLE subagent_batch_items")
    error = messages(databases=[host.alias])["batches.E004"]
    assert "subagent_batch_items" in error.msg
    assert ("schema" in error.hint) != host.is_sqlite


def test_a_missing_column_is_named(host):
    host.execute("ALTER TABLE subagent_batch_items DROP COLUMN acceptance_verdict")
    error = messages(databases=[host.alias])["batches.E005"]
    assert error.msg == "The table subagent_batch_items lacks acceptance_verdict."
    assert "Upgrade" in error.hint


def test_an_unreachable_host_is_an_error_only_when_asked_about():
    assert "batches.E003" in messages(databases=["deerflow"])
    assert messages(databases=["default"]) == {}


def test_missing_wiring_is_named(settings):
    settings.DATABASE_ROUTERS = []
    settings.BATCH_READER = {"DATABASE": "nowhere", "RESPONSE_LIMT": 1}
    assert set(messages()) == {"batches.E001", "batches.E002", "batch_reader.E001"}


def test_migrations_are_up_to_date(capsys):
    call_command("makemigrations", "--check", "--dry-run")
    assert "No changes" in capsys.readouterr().out
