"""A query that is compiled once, with blanks for what differs from call to call.

Compiling a queryset takes longer than running it. The SQL is still the ORM's, from the same scoped
queryset as any other read.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from django.db.models import Expression, QuerySet

from batch_reader.service.db.visible import batches_of
from batch_reader.service.errors import NotFound
from batches.stored import is_storable


class Blank(Expression):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name

    def as_sql(self, *_: Any, **__: Any) -> Any:
        return "%s", (self,)


class CompiledQuery:
    def __init__(self, rows: QuerySet[Any, Any]) -> None:
        self._compiler = rows.query.get_compiler(rows.db)
        self.sql, self._params = self._compiler.as_sql()
        selected = [expression for expression, *_ in self._compiler.select]
        self._converters = self._compiler.get_converters(selected)

    def params(self, values: Mapping[str, Any]) -> list[Any]:
        """With these in the blanks. No row has a text that a database cannot hold."""
        if not is_storable("".join(map(str, values.values()))):
            raise NotFound
        return [values[each.name] if isinstance(each, Blank) else each for each in self._params]

    def converted(self, row: Any) -> Any:
        """The values that the model's fields would give."""
        if row is None:
            raise NotFound
        return next(self._compiler.apply_converters([row], self._converters))


def batches_with_blanks(database: str, identity: Iterable[str]) -> QuerySet[Any]:
    """Those of whichever viewer fills in these parts of an identity."""
    return batches_of(database, {name: Blank(name) for name in identity})
