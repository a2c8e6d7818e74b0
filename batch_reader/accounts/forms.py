from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm

MAX_EMAIL_CHARS = 320  # The host's. Django's usernames end at 150.


class SignInForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": "That e-mail address and password do not match an account.",
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"] = forms.CharField(max_length=MAX_EMAIL_CHARS)
