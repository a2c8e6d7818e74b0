import tempfile

import pytest


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Where the loader makes its folders."""
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder
