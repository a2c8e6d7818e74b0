from django.apps import AppConfig
from django.core import checks


class BatchesConfig(AppConfig):
    name = "batches"
    verbose_name = "Batches"

    def ready(self) -> None:
        from batches.checks import check_configuration, check_host_tables

        checks.register(check_configuration)
        checks.register(check_host_tables, checks.Tags.database)
