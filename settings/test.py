"""The ready-made site in a temporary folder. Each test brings its own host database."""

import atexit
import os
import shutil
import tempfile

_home = tempfile.mkdtemp(prefix="batch-reader-tests-")
atexit.register(shutil.rmtree, _home)
for _name in [name for name in os.environ if name.startswith("BATCH_READER_")]:
    del os.environ[_name]
os.environ |= {"BATCH_READER_HOME": _home, "BATCH_READER_DATABASE_URL": f"{_home}/absent.db"}
os.environ |= {"BATCH_READER_HOST_PASSWORDS": "true", "BATCH_READER_HOST_TOKENS": "true"}

from batch_reader.site.settings import *  # noqa: E402, F403

ALLOWED_HOSTS = ["testserver", "127.0.0.1"]
LOGGING_CONFIG = None
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # Or each test client would list all static files anew.
