"""The docs' examples, run as a reader would run them."""

import importlib
import json
import re
import shutil
import sys
from pathlib import Path

import pytest
import requests
import yaml
from mcp import Client, StdioServerParameters

import batch_reader
from batch_reader.demo.rows import verdict
from batch_reader.service.query import built_in
from batch_reader.service.table.notes import SAYS
from tests.support.corpus import json_lines
from tests.support.docs import PAGES, example
from tests.support.programs import BATCH_READER, ROOT, forked_python, free_port, python, run
from tests.support.sites import HTML, ROUTES, SMALL_DEMO, serve, server, with_logins

NAMES = "user_id, thread_id, batch_id = 'user-1', 'thread-1', 'b'\n"

# As unlike our own needs as a project's can be.
PROJECTS_OWN = """
INSTALLED_APPS += ["people"]
AUTH_USER_MODEL = "people.Person"
TIME_ZONE, USE_TZ = "Asia/Shanghai", False
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["rest_framework.authentication.BasicAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAdminUser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.AdminRenderer"],
    "DEFAULT_THROTTLE_CLASSES": ["rest_framework.throttling.UserRateThrottle"],
    "DEFAULT_THROTTLE_RATES": {"user": "1/day"},
    "DEFAULT_VERSIONING_CLASS": "rest_framework.versioning.NamespaceVersioning",
    "ALLOWED_VERSIONS": ["v9"],
    "EXCEPTION_HANDLER": "builtins.print",
    "DATETIME_FORMAT": "%Y",
    "URL_FORMAT_OVERRIDE": None,
    "UNAUTHENTICATED_USER": None,
}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
"""
PERSON = """
import uuid
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import PermissionsMixin
from django.db import models

class Person(AbstractBaseUser, PermissionsMixin):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    handle = models.CharField(max_length=40, unique=True)
    is_staff = models.BooleanField(default=False)
    objects = BaseUserManager()
    USERNAME_FIELD = "handle"
"""
SIGN_UP = """
user, deerflow_user_id = Person(handle="me"), "user-1"
user.set_password("secret")
user.save()
"""
AS_ADMIN = """
from django.test import Client
client = Client(SERVER_NAME="localhost")
client.force_login(Person.objects.create(handle="root", is_staff=True, is_superuser=True))
pages = "batch/ batch/?created=today batch/b/change/ batchitem/ batchitem/of/b/0/".split()
pages = [f"batches/{page}" for page in pages] + ["batch_reader/ownerlink/?q=me"]
print({client.get(f"/admin/{page}").status_code for page in pages})
"""


def shell(script, **options):
    path = f"PATH={Path(sys.executable).parent}:$PATH"
    done = run("bash", "-ec", f"{path}\n{script}", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def append(path, text):
    path.write_text(path.read_text() + text)


@pytest.mark.once
def test_a_new_project_with_a_custom_user_model_under_asgi(host, tmp_path):
    host.add_batch({"result": "a report"}, id="b")
    there = {"cwd": tmp_path, "DATABASE_URL": host.url}
    shell("django-admin startproject mine . && django-admin startapp people", **there)
    append(tmp_path / "people/models.py", PERSON)
    append(tmp_path / "mine/settings.py", PROJECTS_OWN + example("django.md", "INSTALLED_APPS"))
    append(tmp_path / "mine/urls.py", example("django.md", "urlpatterns"))
    shell("python manage.py makemigrations people\n" + example("django.md", "migrate"), **there)
    (tmp_path / "link.py").write_text(SIGN_UP + example("django.md", "OwnerLink") + AS_ADMIN)
    assert shell('python manage.py shell -v0 -c "$(cat link.py)"', **there) == "{200}\n"

    port = free_port()
    asgi = [sys.executable, "-m", "uvicorn", "mine.asgi:application", "--port", str(port)]
    with server(asgi, port, **there) as (url, output):
        for route in ROUTES:
            address = f"{url}/api/batches/b/{route}"
            assert requests.get(address, headers=HTML).status_code == 401
            assert requests.get(address, headers=HTML, auth=("me", "secret")).ok, output()
        missing = requests.get(
            f"{url}/api/batches/x/?format=json", headers=HTML, auth=("me", "secret")
        )
        assert missing.json()["status"] == "not_found"
        batch = requests.get(f"{url}/api/batches/b/", auth=("me", "secret")).json()
        assert batch["created_at"].endswith("+00:00")
        assert len(requests.get(f"{url}/api/schema/").json()["paths"]) == 16
        assert "Warning" not in output()


def test_one_database_for_both(sqlite_host, tmp_path):
    sqlite_host.add_batch({}, id="b")
    code = f"""
import django
from django.conf import settings
from django.core.management import call_command
settings.configure(
    INSTALLED_APPS="django.contrib.auth django.contrib.contenttypes batches batch_reader".split(),
    DATABASES=dict(default=dict(ENGINE="django.db.backends.sqlite3", NAME={sqlite_host.url!r})),
    DATABASE_ROUTERS=["batches.router.HostRouter"],
    BATCH_READER={{"DATABASE": "default"}},
)
django.setup()
call_command("migrate", verbosity=0)
from django.contrib.auth.models import User
from batch_reader.service import BatchReader, Scope
window = BatchReader().read_window(Scope("user-1", "thread-1"), "b")
print(User.objects.create_user("me").pk, window.position)
"""
    assert forked_python(code).stdout == "1 0\n"


def test_deerflows_config_names_real_tools_and_asks_no_model_unless_edited():
    block = example("deerflow.md", "tools:")
    assert "ask_batch" not in [entry["name"] for entry in yaml.safe_load(block)["tools"]]
    entries = yaml.safe_load(block.replace("# - {", "- {"))["tools"]
    assert entries[-1]["name"] == "ask_batch"
    for entry in entries:
        module, _, variable = entry["use"].partition(":")
        assert getattr(importlib.import_module(module), variable).name == entry["name"]


def test_the_agent_example(sqlite_host):
    sqlite_host.add_batch({"status": "failed", "error": "Timed out"})
    model = """
from tests.support.graphs import ScriptedModel
from tests.support.questions import what_failed
model = ScriptedModel(script=what_failed())
"""
    code = (
        NAMES + model + example("agents.md", "create_agent") + "print(state['messages'][-1].text)"
    )
    done = forked_python(
        f"import sys; sys.path.append('')\n{code}", cwd=ROOT, DATABASE_URL=sqlite_host.url
    )
    assert done.stdout == '[1, [[1, "Timed ou"]]]\n'


def test_the_table_lists_every_built_in_column_and_note():
    text = "".join((ROOT / "docs" / page).read_text() for page in ("table.md", "asking.md"))
    assert {column.name for column in built_in.BUILT_IN} | SAYS.keys() <= set(
        re.findall(r"`(\w+)`", text)
    )


def test_a_column_an_aggregate_and_a_form_of_label_are_each_one_entry(sqlite_host, tmp_path):
    service = (
        shutil.copytree(Path(batch_reader.__file__).parent, tmp_path / "batch_reader") / "service"
    )
    for file, before, entry in (
        ("query/built_in.py", "BUILT_IN = (\n", "BuiltIn("),
        ("query/aggregates.py", "FUNCTIONS = [\n", "Function("),
        ("reports/lines.py", "FORMS = [\n", "form("),
    ):
        source = (service / file).read_text()
        added = f"{before}    {example('architecture.md', entry).strip()},\n"
        (service / file).write_text(source.replace(before, added))
    sqlite_host.add_batch({"result": "N => 2", "error": "abc"}, {"result": "N => 7"}, id="b")
    words = ("table", "b", "--json", "--column", "spread(N),max(error_chars)")
    code = f"from batch_reader.cli import main; main({words})"
    answer = json.loads(python(code, cwd=tmp_path, DATABASE_URL=sqlite_host.url).stdout)
    assert answer["rows"] == [[2, 5, 3]]


def test_the_architecture_names_every_module_at_the_top_of_the_service():
    names = {path.name for path in (Path(batch_reader.__file__).parent / "service").glob("[a-z]*")}
    assert names <= set(re.findall(r"`([\w.]+)/?`", (ROOT / "docs/architecture.md").read_text()))


@pytest.mark.once
async def test_the_mcp_examples(sqlite_host, tmp_path):
    sqlite_host.add_batch(id="b")
    text = example("mcp.md", "mcpServers").replace("USER_ID", "user-1")
    entry = json.loads(text.replace('"DATABASE_URL"', json.dumps(sqlite_host.url)))
    started = entry["mcpServers"]["batches"] | {"command": BATCH_READER}
    async with Client(StdioServerParameters(**started)) as client:
        answer = (await client.call_tool("list_batches", {})).content[0].text
    assert '"batch_id":"b"' in answer
    exec(example("mcp.md", "httpx2"), names := {})
    with serve(**with_logins(sqlite_host, tmp_path)) as (url, _):
        assert await names["list_batches"](url, "dfp_demo") == answer


def test_the_export_examples(sqlite_host, tmp_path):
    sqlite_host.add_batch(
        {"status": "failed"}, {"acceptance_verdict": verdict({"a": False})}, id="b"
    )
    shell("BATCH_ID=b\n" + example("api.md", "export"), cwd=tmp_path, DATABASE_URL=sqlite_host.url)
    assert [item["position"] for item in json_lines((tmp_path / "failed.jsonl").read_bytes())] == [
        0
    ]
    assert (tmp_path / "unmet.csv").read_text().splitlines()[1].startswith('"1","key-1"')


def test_the_production_settings_pass_the_deployment_check(sqlite_host, tmp_path):
    output = shell(example("site.md", "--deploy"), DATABASE_URL=sqlite_host.url, HOME=tmp_path)
    assert output == "System check identified no issues (0 silenced).\n"


@pytest.mark.once
def test_behind_a_tls_proxy_links_and_cookies_are_secure():
    proxied = {"Host": "batches.example.com", "X-Forwarded-Proto": "https"}
    site = {"ALLOWED_HOSTS": proxied["Host"], "BEHIND_TLS_PROXY": "true"}
    with serve("--demo", constants=SMALL_DEMO, **site) as (url, _):
        assert (
            "Secure"
            in requests.get(f"{url}/accounts/login/", headers=proxied).headers["Set-Cookie"]
        )
        token = {"Authorization": "Bearer dfp_demo"}
        page = requests.get(f"{url}/api/batches/?limit=1", headers=proxied | token).json()
        assert page["next"].startswith("https://batches.example.com/")


def test_the_listed_public_names_exist():
    rows = re.findall(
        r"^\| `(batch\w+\.[a-z.]+)` \| (`.*) \|$", (ROOT / "docs/reference.md").read_text(), re.M
    )
    assert len(rows) == 10
    for name, cell in rows:
        module, listed = importlib.import_module(name), set(re.findall(r"`(\w+)`", cell))
        assert all(hasattr(module, each) for each in listed)
        assert listed == set(getattr(module, "__all__", listed))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    without_code = re.sub(r"`[^`\n]+`", "", page.read_text())
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", without_code):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
