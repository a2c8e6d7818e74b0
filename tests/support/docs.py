import re

from tests.support.programs import ROOT


def example(page, containing):
    """The one code block of a docs page that holds this text."""
    blocks = re.findall(r"^```\w+\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.S | re.M)
    (block,) = (block for block in blocks if containing in block)
    return block
