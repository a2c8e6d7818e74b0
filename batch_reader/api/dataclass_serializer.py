"""A serializer that takes its fields from a dataclass, as a `ModelSerializer` does from a model."""

import dataclasses
import inspect
from collections.abc import Mapping
from datetime import datetime
from enum import StrEnum
from functools import cache
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

from rest_framework import serializers

Field = serializers.Field[Any, Any, Any, Any]

_EMPTY: tuple[object, ...] = (None, {}, [], ())


class Timestamp(serializers.DateTimeField):
    """ISO 8601 in UTC, as in the exports, whatever the project's formats and time zone."""

    def to_representation(self, value: datetime) -> str:
        return value.isoformat()


_SIMPLE_FIELDS: dict[type, type[Field]] = {
    str: serializers.CharField,
    bool: serializers.BooleanField,
    int: serializers.IntegerField,
    float: serializers.FloatField,
    datetime: Timestamp,
}


# Not a docstring, which the OpenAPI schema would repeat for each subclass:
# - An attribute with `repr=False` is for our own pages, and no answer has it.
# - One whose default is None or empty is left out of an answer while it is empty.
# - A field that the serializer declares wins over the dataclass's.
class DataclassSerializer(serializers.Serializer[Any]):
    dataclass: type | None = None
    only: tuple[str, ...] = ()  # These attributes or properties, where not all are public.
    without: tuple[str, ...] = ()
    help_texts: Mapping[str, str] = {}

    def get_fields(self) -> dict[str, Field]:
        declared = super().get_fields()
        if self.dataclass is None:
            return declared
        fields = {}
        for name in self.only or _public_names(self.dataclass):
            if name in declared:
                fields[name] = declared[name]
            elif name not in self.without:
                fields[name] = _field_of(self.dataclass, name, self.help_texts.get(name))
        return fields | declared

    def to_representation(self, instance: Any) -> Any:
        data = super().to_representation(instance)
        for name, field in self.fields.items():
            if not (field.required or field.allow_null) and data.get(name) in _EMPTY:
                data.pop(name, None)
        return data


def _public_names(dataclass: type) -> list[str]:
    """A class's own attributes come before those that it inherits."""
    public = {attribute.name for attribute in dataclasses.fields(dataclass) if attribute.repr}
    names = [name for cls in dataclass.__mro__ for name in inspect.get_annotations(cls)]
    return [name for name in names if name in public]


def _field_of(dataclass: type, name: str, help_text: str | None) -> Field:
    attributes = {attribute.name: attribute for attribute in dataclasses.fields(dataclass)}
    if name not in attributes:
        getter = getattr(dataclass, name).fget
        return _field_for(get_type_hints(getter)["return"], help_text=help_text)
    attribute = attributes[name]
    if attribute.default in _EMPTY or attribute.default_factory is not dataclasses.MISSING:
        return _field_for(attribute.type, help_text=help_text, required=False, allow_null=False)
    return _field_for(attribute.type, help_text=help_text)


def _field_for(annotation: Any, **options: Any) -> Field:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType) and len(arguments) == 2 and NoneType in arguments:
        (other,) = set(arguments) - {NoneType}
        options.setdefault("allow_null", True)
        return _field_for(other, **options)
    if origin is dict and arguments[1] is Any:
        return serializers.DictField(**options)
    if origin is dict:
        return serializers.DictField(child=_field_for(arguments[1]), **options)
    if origin is list or (origin is tuple and arguments[-1] is Ellipsis):
        return serializers.ListField(child=_field_for(arguments[0]), **options)
    if annotation in _SIMPLE_FIELDS:
        return _SIMPLE_FIELDS[annotation](**options)
    if hasattr(annotation, "__dataclass_fields__"):
        return _serializer_for(annotation)(**options)
    if inspect.isclass(annotation) and issubclass(annotation, StrEnum):
        return serializers.ChoiceField([member.value for member in annotation], **options)
    options.setdefault("allow_null", True)
    return serializers.JSONField(**options)


@cache
def _serializer_for(dataclass: type) -> type[DataclassSerializer]:
    name = f"{dataclass.__name__}Serializer"  # The OpenAPI schema names its component after this.
    return type(name, (DataclassSerializer,), {"dataclass": dataclass})
