from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "batch_reader.accounts"
    label = "batch_reader_accounts"
    default_auto_field = "django.db.models.BigAutoField"
