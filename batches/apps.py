from typing import Any

from django.apps import AppConfig, apps as installed_apps
from django.apps.registry import Apps
from django.core import checks
from django.db import router
from django.db.models.signals import post_migrate


class BatchesConfig(AppConfig):
    name = "batches"
    verbose_name = "Batches"

    def ready(self) -> None:
        from batches.checks import check_configuration, check_host_tables

        checks.register(check_configuration)
        checks.register(check_host_tables, checks.Tags.database)
        post_migrate.connect(rename_permissions, sender=self)


def rename_permissions(
    app_config: AppConfig, using: str, apps: Apps = installed_apps, **kwargs: Any
) -> None:
    """Django names a permission only when it creates it, so an older site has the stock words."""
    try:
        permissions = apps.get_model("auth", "Permission")
    except LookupError:
        return
    if not router.allow_migrate_model(using, permissions):
        return
    ours = permissions.objects.using(using).filter(content_type__app_label=app_config.label)
    for model in app_config.get_models():
        stock_name = f"Can view {model._meta.verbose_name}"
        for codename, name in model._meta.permissions:
            ours.filter(codename=codename, name=stock_name).update(name=name)
