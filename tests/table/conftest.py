import pytest

from batch_reader.service.reports import scanner


@pytest.fixture
def parsed(monkeypatch):
    """The reports, as often as each is parsed."""
    texts, parse = [], scanner.Layout
    monkeypatch.setattr(scanner, "Layout", lambda text: texts.append(text) or parse(text))
    return texts
