from importlib.util import find_spec

from django.core.exceptions import ImproperlyConfigured

_MODULES = {
    "site": ("axes", "bcrypt", "csp", "gunicorn", "python_ipware", "whitenoise"),
    "ask": ("langchain",),
    "mcp": ("mcp", "mcp_types"),  # The second tells version 2 from the one that DeerFlow has.
}


def require_extra(extra: str) -> None:
    if not all(map(find_spec, _MODULES[extra])):
        raise ImproperlyConfigured(
            f"This command needs the extra batch-reader[{extra}]. "
            "Install it in a virtual environment of its own, and not in DeerFlow's. "
            f"In a clone of the project, run: pip install '.[{extra}]'"
        )
