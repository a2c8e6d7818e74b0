from typing import Any

from django.apps import AppConfig
from django.core import checks
from django.core.exceptions import ImproperlyConfigured
from django.utils.module_loading import import_string

from batch_reader.conf import get_settings


class BatchReaderConfig(AppConfig):
    name = "batch_reader"
    verbose_name = "Batch reader"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        checks.register(check_settings)


def check_settings(**kwargs: Any) -> list[checks.CheckMessage]:
    try:
        import_string(get_settings().OWNER_RESOLVER)
    except (ImproperlyConfigured, ImportError) as error:
        hint = "Correct the BATCH_READER setting."
        return [checks.Error(str(error), hint=hint, id="batch_reader.E001")]
    return []
