"""The ready-made site, with its state in the checkout and DEBUG on."""

import os
from pathlib import Path

_local = Path(__file__).parent.parent / ".local"
os.environ.setdefault("BATCH_READER_HOME", str(_local))
os.environ.setdefault("BATCH_READER_DATABASE_URL", str(_local / "deerflow.db"))

from batch_reader.site.settings import *  # noqa: E402, F403

DEBUG = True
