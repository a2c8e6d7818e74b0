from django.contrib import admin
from django.contrib.auth.views import LoginView, LogoutView
from django.urls import include, path
from django.views.generic import RedirectView

from batch_reader.accounts.forms import SignInForm
from batch_reader.site.outages import healthz

admin.site.site_header = admin.site.site_title = "batch-reader"

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="batch_reader:batch-list")),
    path("accounts/login/", LoginView.as_view(form_class=SignInForm), name="login"),
    path("accounts/logout/", LogoutView.as_view(), name="logout"),
    path("admin/", admin.site.urls),
    path("api/", include("batch_reader.api.urls")),
    path("healthz", healthz),
]
