from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

from batch_reader.site import mcp
from batch_reader.site.outages import healthz
from batch_reader.site.sessions import SignIn, SignOut

admin.site.site_header = admin.site.site_title = "batch-reader"

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="batch_reader:batch-list")),
    path("accounts/login/", SignIn.as_view(), name="login"),
    path("accounts/logout/", SignOut.as_view(), name="logout"),
    path("admin/logout/", SignOut.as_view()),
    path("admin/", admin.site.urls),
    path("api/", include("batch_reader.api.urls")),
    path("healthz", healthz),
    path("mcp", mcp.endpoint),
]
