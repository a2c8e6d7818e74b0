import re

from django.urls import re_path
from django.views.generic import RedirectView
from rest_framework.routers import SimpleRouter

from batch_reader.api.links import route_name
from batch_reader.api.schema import SchemaView
from batch_reader.api.views import BatchViewSet, ItemViewSet
from batch_reader.presentation.exports.briefs import BRIEFS
from batch_reader.presentation.exports.files import FILES

app_name = "batch_reader"

_ACTIONS = {"results": "results", "table": "whole_table", "brief": "brief"}

router = SimpleRouter()
router.register("batches", BatchViewSet, basename="batch")
router.register("batches/(?P<id>[^/]+)/items", ItemViewSet, basename="item")

urlpatterns = [
    re_path(r"^$", RedirectView.as_view(pattern_name="batch_reader:batch-list")),
    re_path(r"^schema/$", SchemaView.as_view(), name="schema"),
    # Files, so without the router's trailing slash.
    *(
        re_path(
            rf"^batches/(?P<id>[^/]+)/{re.escape(file)}$",
            BatchViewSet.as_view({"get": _ACTIONS[file.partition(".")[0]]}),
            {"file": file},
            name=route_name(file),
        )
        for file in (*FILES, *BRIEFS)
    ),
    re_path(
        r"^batches/(?P<id>[^/]+)/items/(?P<position>[^/]+)/report\.md$",
        ItemViewSet.as_view({"get": "report"}),
        name="item-report",
    ),
    *router.urls,
]
