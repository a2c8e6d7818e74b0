import pytest

from batch_reader.service.reports import fields


@pytest.fixture
def parsed(monkeypatch):
    """The reports, as often as each is parsed."""
    texts, parse = [], fields.Layout
    monkeypatch.setattr(fields, "Layout", lambda text: texts.append(text) or parse(text))
    return texts
