"""From an item's number or key to its page, with the list's view kept."""

import re

from django.http import QueryDict

from batch_reader.presentation.pages.item import item_url
from batch_reader.presentation.pages.links import Links
from batch_reader.presentation.pages.remarks import Remark, Way
from batch_reader.presentation.pages.view import View
from batch_reader.service import arguments
from batch_reader.service.errors import NoSuchKey
from batch_reader.service.items.detail import position_of
from batch_reader.service.session import Session

GO_TO = arguments.Words("go", verbatim=True)

_POSITION = re.compile(r"#\s?[0-9][0-9,]*")


def go_to(
    session: Session, links: Links, batch_id: str, view: View, offset: int, query: QueryDict
) -> str | Remark | None:
    """The URL of the item that was asked for, or what to say if there is no such item."""
    if name := GO_TO.parse(query.get(GO_TO.name)):
        try:
            position = session.read_batch(batch_id, position_of, name)
        except NoSuchKey as error:
            ways = [Way(key, view.url(go=key)) for key in error.nearest]
            nearest = " The nearest are:" if ways else ""
            return Remark(f"No item has the number or key “{name}”.{nearest}", ways)
        return item_url(links, batch_id, position, view, offset)
    if _POSITION.fullmatch(text := view.parameters.get("q", "")):
        try:
            position = session.read_batch(batch_id, position_of, text)
        except NoSuchKey:
            return None  # Then it is a text to search for.
        return links.item(batch_id, position, view.changed(q=None).parameters)
    return None
