"""Files like DeerFlow's download of a batch."""

import json
from datetime import datetime

from batch_reader.service.db.stored_item import PUBLIC_FIELDS
from tests.support.corpus import FOLDER
from tests.support.factories import ItemFactory

EXPORTS = sorted((FOLDER / "exports").iterdir())


def line(position, **fields):
    row = ItemFactory(batch_id="b", position=position)
    public = {name: row[name] for name in PUBLIC_FIELDS}
    return json.dumps(public | fields, default=datetime.isoformat) + "\n"


def write_export(path, *reports):
    path.write_text("".join(line(n, result=report) for n, report in enumerate(reports)))
    return path
