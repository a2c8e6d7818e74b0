"""Signing in and out."""

from typing import Any

from django.conf import settings
from django.contrib.auth.views import LoginView, LogoutView
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse

from batch_reader.accounts.forms import SignInForm
from batch_reader.accounts.models import owner_of
from batch_reader.service import Unavailable


class SignIn(LoginView):
    form_class = SignInForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        kwargs["takes_host_passwords"] = settings.TAKES_HOST_PASSWORDS
        return super().get_context_data(is_temporary=settings.IS_TEMPORARY, **kwargs)

    def get_success_url(self) -> str:
        url, user = super().get_success_url(), self.request.user
        if user.is_staff and url == reverse("batch_reader:batch-list") and owner_of(user) is None:
            return reverse("admin:index")
        return url


class SignOut(LogoutView):
    http_method_names = ["get", "post", "options"]  # A GET only asks.
    template_name = "registration/logout.html"

    def post(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().post(request, *args, **kwargs)
        except Unavailable:  # Django asks who is leaving, which needs the host.
            request.session.flush()
            return redirect("login")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Signing in changes the token, so a sign-in form in another tab ends up here."""
    wanted = SignIn(request=request).get_redirect_url()
    signing_in = request.path in (reverse("login"), reverse("admin:login"))
    if signing_in and _is_signed_in_as_typed(request):
        return HttpResponseRedirect(wanted or reverse(settings.LOGIN_REDIRECT_URL))
    context = {
        "signing_out": request.path in (reverse("logout"), reverse("admin:logout")),
        "sign_in_url": reverse("login", query={"next": wanted} if wanted else None),
    }
    return render(request, "registration/stale.html", context, status=403)


def _is_signed_in_as_typed(request: HttpRequest) -> bool:
    typed = request.POST.get("username", "").strip().casefold()
    try:
        return request.user.is_authenticated and str(request.user).casefold() == typed
    except Unavailable:
        return False


def locked_out(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
    response = render(request, "registration/locked_out.html", status=429)
    response["Retry-After"] = settings.AXES_COOLOFF_TIME.seconds
    return response
