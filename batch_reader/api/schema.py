"""The OpenAPI schema, from the same arguments and serializers that the views use."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, TypeVar

from drf_spectacular.generators import EndpointEnumerator, SchemaGenerator
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.renderers import OpenApiJsonRenderer, OpenApiJsonRenderer2, OpenApiYamlRenderer
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request
from rest_framework.response import Response

from batch_reader.api.base import ReaderView
from batch_reader.api.serializers import ErrorSerializer, Serializer
from batch_reader.presentation.exports.briefs import BRIEFS
from batch_reader.presentation.exports.files import FILES
from batch_reader.service.arguments import BATCH_ID, POSITION, Argument

_Method = TypeVar("_Method", bound=Callable[..., Any])

_PATH_ARGUMENTS: dict[str, Argument[Any]] = {"id": BATCH_ID, "position": POSITION}
_ERROR_CODES = (400, 401, 403, 404, 429, 503)


@dataclass(frozen=True)
class Contract:
    serializer: type[Serializer] | None  # None for a file.
    query: tuple[Argument[Any], ...]


def contract(
    serializer: type[Serializer] | None, *query: Argument[Any]
) -> Callable[[_Method], _Method]:
    """What an action takes and gives. `extend_schema` would depend on the project's settings."""

    def attach(method: _Method) -> _Method:
        method.contract = Contract(serializer, query)  # type: ignore[attr-defined]
        return method

    return attach


class ContractSchema(AutoSchema):
    view: Any

    @property
    def _file(self) -> str:
        return self.path.rpartition("/")[2]

    def get_operation_id(self) -> str:
        file = self._file.removeprefix("results.").replace(".", "_")
        return f"{self.view.noun}_{file or self.view.action}"

    def get_tags(self) -> list[str]:
        return [self.view.noun]

    def get_override_parameters(self) -> list[Any]:
        in_path = [
            OpenApiParameter(name, argument.schema, OpenApiParameter.PATH)
            for name, argument in _PATH_ARGUMENTS.items()
            if f"{{{name}}}" in self.path
        ]
        return in_path + [
            OpenApiParameter(
                each.name, each.schema, required=each.required, description=each.accepts
            )
            for each in self.view.contract.query
        ]

    def get_response_serializers(self) -> Any:
        codes = (*_ERROR_CODES, 409) if self.view.action == "window" else _ERROR_CODES
        errors = {(code, "application/json"): ErrorSerializer for code in codes}
        if serializer := self.view.contract.serializer:
            return {(200, "application/json"): serializer, **errors}
        file = FILES.get(self._file)
        content_type = file.content_type if file else BRIEFS.get(self._file, "text/markdown")
        media_type = content_type.partition(";")[0]
        return {(200, media_type): OpenApiTypes.BINARY, **errors}

    def _is_list_view(self, serializer: Any = None) -> bool:
        return False  # Our list serializers are the whole page already.


class OurEndpoints(EndpointEnumerator):
    def should_include_endpoint(self, path: str, callback: Any) -> bool:
        return hasattr(getattr(callback, "cls", None), "contract")


class Generator(SchemaGenerator):
    endpoint_inspector_cls = OurEndpoints


class SchemaView(ReaderView):
    """Public, since it says nothing about any batch."""

    schema = None
    authentication_classes = ()
    permission_classes = ()
    renderer_classes = (OpenApiJsonRenderer, OpenApiJsonRenderer2, OpenApiYamlRenderer)

    def get(self, request: Request) -> Response:
        schema = Generator().get_schema(public=True)  # type: ignore[no-untyped-call]
        return Response(
            schema | {"info": {"title": "batch-reader", "version": version("batch-reader")}}
        )
