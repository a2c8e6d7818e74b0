"""What the owner's viewsets share: whose batches they read, and how they answer."""

from functools import cached_property
from typing import Any

from django.http import HttpResponseBase, HttpResponseRedirect
from django.utils.module_loading import import_string
from rest_framework.utils.urls import replace_query_param
from rest_framework.viewsets import ViewSetMixin

from batch_reader.api import serializers
from batch_reader.api.base import ReaderView
from batch_reader.api.links import ApiLinks
from batch_reader.api.renderers import Page, PageRenderer
from batch_reader.api.schema import Contract, ContractSchema
from batch_reader.conf import get_settings
from batch_reader.presentation.pages.item_list import PARAMETERS, item_list
from batch_reader.service import BatchReader, NotFound, Owner, arguments
from batch_reader.service.db.batch_info import get_batch
from batch_reader.service.session import Session

OF_THE_ITEM_LIST = (*PARAMETERS, arguments.TEXT.name)


class OwnerViewSet(ViewSetMixin, ReaderView):
    schema = ContractSchema()
    lookup_value_regex = "[^/]+"
    reader = BatchReader()

    @property
    def contract(self) -> Contract:
        return getattr(self, self.action).contract  # type: ignore[no-any-return]

    @cached_property
    def host_user_id(self) -> str | None:
        found = import_string(get_settings().OWNER_RESOLVER)(self.request.user)
        return str(found) if found else None

    @property
    def owner(self) -> Owner:
        if self.host_user_id is None:
            raise NotFound
        return Owner(self.host_user_id)

    @property
    def session(self) -> Session:
        return self.reader.session(self.owner)

    @property
    def wants_page(self) -> bool:
        return isinstance(self.request.accepted_renderer, PageRenderer)

    @property
    def _parameters(self) -> list[str]:
        return ["format", *(argument.name for argument in self.contract.query)]

    def ignored(self, *of_the_page: str) -> list[str]:
        """The parameters that the route does not take. It refuses those that are not harmless."""
        known = [*self._parameters, *of_the_page]
        if "id" not in self.kwargs:
            return arguments.ignored(self.request.query_params, known)
        return self.session.ignored(self.request.query_params, known, self.kwargs["id"])

    def query(self, *of_the_page: str) -> dict[str, Any]:
        self.ignored(*of_the_page)
        return arguments.from_a_url(self.contract.query, self.request.query_params)

    def present(self, found: Any, template: str = "plain", **context: Any) -> Page:
        serializer = self.contract.serializer or serializers.Serializer
        return Page(serializer(found, context={"request": self.request}).data, template, **context)

    def present_list(self, found: Any) -> Page:
        """After `query`, which has refused what cannot be ignored."""
        page = self.present(found)
        if ignored := arguments.ignored(self.request.query_params, self._parameters):
            page.data["ignored"] = ignored
        return page

    def paged(
        self, results: Any, cursor: str | int | None, hint: str | None = None
    ) -> dict[str, Any]:
        here = self.request.build_absolute_uri()
        link = None if cursor is None else replace_query_param(here, "cursor", cursor)
        return {"next": link, "results": results, "hint": hint}

    def item_list(self, batch_id: str) -> HttpResponseBase:
        """For a browser, the items, the table and the search are one page."""
        self.ignored(*OF_THE_ITEM_LIST)
        batch = self.session.read(get_batch, batch_id)
        listed = item_list(self.session, ApiLinks(), batch, self.request.query_params)
        if isinstance(listed, str):
            return HttpResponseRedirect(listed)
        data: dict[str, Any]
        shown = listed.listing.shown if listed.listing else listed.view
        if listed.listing:
            data = serializers.TableSerializer(listed.listing.table).data
        else:
            data = {"detail": str(listed.reading or listed.problems[-1].sentence)}
        as_json = {"offset": self.request.query_params.get("offset", "0"), "format": "json"}
        json_url = ApiLinks().table(batch.id, shown.table_arguments | as_json)
        status = 200 if listed.listing or listed.reading else 400
        return Page(
            data, "items", status, heading="Items", batch=batch, list=listed, json_url=json_url
        )
