"""The site's settings, from `BATCH_READER_*` variables."""

import os
from datetime import timedelta
from zlib import crc32

from batch_reader import environment
from batch_reader.site import home
from batches.router import DEFAULT_HOST_ALIAS

_host_database = environment.host_database_entry()  # First, so that a mistake creates no file.

DEBUG = False
SECRET_KEY = home.secret_key()
ROOT_URLCONF = "batch_reader.site.urls"
TIME_ZONE = "UTC"

DATABASES = {"default": home.our_database(), DEFAULT_HOST_ALIAS: _host_database}
DATABASE_ROUTERS = ["batches.router.HostRouter"]

BATCH_READER = environment.reader_settings() | {
    "OWNER_RESOLVER": "batch_reader.accounts.models.owner_of"
}

INSTALLED_APPS = [
    "batch_reader.site",
    "batch_reader.accounts",
    "batch_reader",
    "batches",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "rest_framework",
    "axes",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "batch_reader.site.outages.OutageMiddleware",
    "axes.middleware.AxesMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

STATIC_URL = "/static/"
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "batch_reader.site.proxy.StaticFilesUnderThePrefix"},
}
WHITENOISE_USE_FINDERS = True  # Served from the installed packages, with no collectstatic.

# Who may sign in

# `batch-reader serve` sets these two.
IS_TEMPORARY = "_BATCH_READER_IS_TEMPORARY" in os.environ
if _site := os.environ.get("_BATCH_READER_BIND"):
    # A browser sends a cookie to every port of a machine, so each site names its own.
    if environment.variable("SITE_DATABASE_URL"):  # Then several machines may be one site.
        _site = DATABASES["default"]["NAME"]
    SESSION_COOKIE_NAME = f"sessionid-{crc32(_site.encode()):x}"
    CSRF_COOKIE_NAME = f"csrftoken-{crc32(_site.encode()):x}"

CSRF_FAILURE_VIEW = "batch_reader.site.sessions.stale_form"
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "batch_reader:batch-list"
LOGOUT_REDIRECT_URL = "login"

# Local accounts come before the host's, so that admins can sign in while it is down.
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
# Only DeerFlow's config says which of its accounts may read.
_knows_the_roles = bool(environment.variable("DEERFLOW"))
TAKES_HOST_PASSWORDS = environment.switch("HOST_PASSWORDS", default=_knows_the_roles)
if TAKES_HOST_PASSWORDS:
    AUTHENTICATION_BACKENDS.append("batch_reader.accounts.backends.HostPasswordBackend")

_api_authentication = ["rest_framework.authentication.SessionAuthentication"]
if environment.switch("HOST_TOKENS", default=False):  # DeerFlow refuses them for batches.
    _api_authentication.insert(0, "batch_reader.accounts.tokens.HostTokenAuthentication")
REST_FRAMEWORK = {"DEFAULT_AUTHENTICATION_CLASSES": _api_authentication}

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}"}
    for name in ("MinimumLengthValidator", "CommonPasswordValidator")
]

# As on the host: five failures lock a client out for five minutes.
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=5)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_PARAMETERS = ["ip_address"]
AXES_LOCKOUT_CALLABLE = "batch_reader.site.sessions.locked_out"
AXES_CLIENT_IP_CALLABLE = "batch_reader.site.proxy.client_address"

# The network

ALLOWED_HOSTS = environment.variable("ALLOWED_HOSTS").replace(",", " ").split() or [
    "localhost",
    "127.0.0.1",
    "[::1]",
]

if environment.switch("BEHIND_TLS_PROXY", default=False):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
        "object-src": ["'none'"],
    }
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "%(asctime)s %(levelname)s %(name)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"batch_reader": {"level": "INFO"}},
}
