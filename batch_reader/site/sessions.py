"""Signing in and out."""

from typing import Any

from django.conf import settings
from django.contrib.auth.views import LoginView, LogoutView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from batch_reader.accounts.forms import SignInForm
from batch_reader.accounts.models import owner_of
from batch_reader.service import Unavailable


class SignIn(LoginView):
    form_class = SignInForm

    def get_success_url(self) -> str:
        url, user = super().get_success_url(), self.request.user
        if user.is_staff and url == reverse("batch_reader:batch-list") and owner_of(user) is None:
            return reverse("admin:index")
        return url


class SignOut(LogoutView):
    def post(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().post(request, *args, **kwargs)
        except Unavailable:  # Django asks who is leaving, which needs the host.
            request.session.flush()
            return redirect("login")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    signing_out = request.path in (reverse("logout"), reverse("admin:logout"))
    return render(request, "registration/stale.html", {"signing_out": signing_out}, status=403)


def locked_out(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
    response = render(request, "registration/locked_out.html", status=429)
    response["Retry-After"] = settings.AXES_COOLOFF_TIME.seconds
    return response
