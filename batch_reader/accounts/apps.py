from django.apps import AppConfig
from django.contrib.auth.signals import user_logged_in


class AccountsConfig(AppConfig):
    name = "batch_reader.accounts"
    label = "batch_reader_accounts"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from batch_reader.accounts.lockout import forgive_own_failures

        user_logged_in.connect(forgive_own_failures)
