"""`check --deerflow`: which config counts, and what is wrong in it."""

import json

import pytest
import yaml
from django.core.exceptions import ImproperlyConfigured

from batch_reader.cli import extras
from batch_reader.deerflow.checkout import Checkout
from batch_reader.deerflow.entries import mistakes_in
from tests.support import postgres
from tests.support.docs import example
from tests.support.programs import cli


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "backend").mkdir()
    return tmp_path


def mistakes(folder, config):
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    return [f"{cause} {fix}" for cause, fix in mistakes_in(Checkout.read(folder))]


def tool(name, use):
    return {"name": name, "group": "batch", "use": use}


OUR_TOOL = tool("list_batches", "batch_reader.standalone:list_batches")
GUIDANCE = "batch_reader.deerflow:Guidance"


def test_the_config_that_the_variable_names_wins(sqlite_host, folder, monkeypatch):
    sqlite_host.add_batch()
    (folder / "config.yaml").write_text("database: {backend: memory}")
    other = folder / "backend/other.yaml"
    database = {"sqlite_dir": str(sqlite_host.location.parent)}
    other.write_text(yaml.safe_dump({"database": database, "tools": [OUR_TOOL]}))
    (folder / ".env").write_text("DEER_FLOW_CONFIG_PATH=other.yaml")
    done = cli("check", "--deerflow", folder)
    facts = dict(map(str.strip, line.split(":", 1)) for line in done.stdout.splitlines())
    assert (done.returncode, facts["Config"], facts["Batches"]) == (0, str(other), "1")
    (folder / ".env").unlink()
    monkeypatch.setenv("DEER_FLOW_CONFIG_PATH", "/gone.yaml")
    with pytest.raises(ImproperlyConfigured, match="DEER_FLOW_CONFIG_PATH names /gone"):
        Checkout.read(folder)


def test_before_the_first_start_it_says_to_start_and_still_reads_the_config(folder):
    (folder / "config.yaml").write_text("extensions: {middlewares: ['batch_reader:Guidance']}")
    done = cli("check", "--deerflow", folder)
    assert done.returncode == 1
    assert "Fix: Write batch_reader.deerflow:Guidance" in done.stderr
    assert "does not exist.\nFix: Start DeerFlow once" in done.stderr


def test_on_postgresql_the_advice_names_deerflows_settings(postgres_url, folder):
    (folder / "config.yaml").write_text("database: {backend: postgres, postgres_url: $FLOW}")
    with postgres.new_database(postgres_url) as empty:
        (folder / ".env").write_text(f"FLOW={empty}")
        assert "Fix: Start DeerFlow once" in cli("check", "--deerflow", folder).stderr
    assert "name in DeerFlow's database.postgres_url" in cli("check", "--deerflow", folder).stderr


def test_the_documented_config_is_right_only_while_we_are_installed(folder):
    documented = yaml.safe_load(example("deerflow.md", "tool_groups:"))
    (folder / "backend/uv.lock").write_text('name = "batch-reader"')
    assert mistakes(folder, documented) == []
    (folder / "backend/uv.lock").write_text('name = "deer-flow"')
    (mistake,) = mistakes(folder, documented)
    assert "has not installed" in mistake
    (folder / "backend/.venv/lib/python/site-packages/batch_reader-1.dist-info").mkdir(parents=True)
    assert mistakes(folder, documented) == []


@pytest.mark.parametrize(
    ("name", "use", "fix"),
    [
        ("list_batches", "batch_reader.tools:list_batches", "standalone:list_batches"),
        ("list_batches", "batch-reader.standalone.list_batches", "standalone:list_batches"),
        ("summarize_batch", "batch_reader.standalone:summarise", "standalone:summarize_batch"),
        ("ask_batch", "batch_reader.standalone:ask_batch", "batch_reader.deerflow:ask_batch"),
        ("ask", "batch_reader.deerflow:ask_batch", "name: ask_batch"),
        ("tabulate_batch", "batch_reader.deerflow:tabulate_batch", "Keep one"),
    ],
)
def test_a_tool_that_is_named_wrongly_comes_with_its_fix(folder, name, use, fix):
    right = tool("tabulate_batch", "batch_reader.standalone:tabulate_batch")
    (mistake,) = mistakes(folder, {"tools": [right, tool(name, use)]})
    assert fix in mistake


def test_the_documented_set_up_keeps_the_operators_middlewares(folder):
    extensions = example("deerflow.md", '"middlewares"')
    (folder / "extensions_config.json").write_text(extensions)
    documented = yaml.safe_load(example("deerflow.md", "tool_groups:"))
    assert ("extensions" in documented, mistakes(folder, documented)) == (False, [])
    assert json.loads(extensions)["middlewares"][1:] == [GUIDANCE]


@pytest.mark.parametrize("listed", [[GUIDANCE], []])
@pytest.mark.parametrize("name", ["extensions_config.json", "backend/named.json"])
def test_a_list_that_hides_the_operators_middlewares_is_a_mistake(folder, listed, name):
    (folder / name).write_text('{"middlewares": ["company:Guard"]}')
    (folder / ".env").write_text(f"DEER_FLOW_EXTENSIONS_CONFIG_PATH={folder / name}")
    (mistake,) = mistakes(folder, {"tools": [OUR_TOOL], "extensions": {"middlewares": listed}})
    assert "company:Guard. Move its entries" in mistake
    both = {"middlewares": ["company:Guard", *listed]}
    assert mistakes(folder, {"tools": [OUR_TOOL], "extensions": both}) == []


def test_our_middleware_is_checked_in_the_json_file_too(folder):
    (folder / "extensions_config.json").write_text('{"middlewares": ["batch_reader:Guidance"]}')
    (mistake,) = mistakes(folder, {"tools": [OUR_TOOL]})
    assert f"Write {GUIDANCE}" in mistake


def test_a_section_that_stands_twice_is_a_mistake(folder):
    (folder / "config.yaml").write_text(f"tools: []\nmodels: []\ntools: [{OUR_TOOL}]")
    (mistake,) = mistakes_in(Checkout.read(folder))
    assert "`tools:` on lines 1 and 3" in mistake.cause


def test_a_config_without_our_tools_is_a_mistake(folder):
    (mistake,) = mistakes(folder, {"tools": [tool("ls", "deerflow.sandbox.tools:ls_tool"), None]})
    assert "none of batch-reader's tools" in mistake


def test_without_its_extra_the_site_asks_for_an_environment_of_its_own(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(ImproperlyConfigured, match="environment of its own"):
        extras.require_extra("site")
