from django.core.exceptions import ImproperlyConfigured


class UnreadableExport(ImproperlyConfigured):
    """The files cannot be loaded. The message says where, and what was expected."""
