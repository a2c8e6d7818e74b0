import re

from tests.support.programs import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language=r"\w+"):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


def example(page, containing):
    """The one code block of a docs page that holds this text."""
    (block,) = (block for block in blocks(ROOT / "docs" / page) if containing in block)
    return block
