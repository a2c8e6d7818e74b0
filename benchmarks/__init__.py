"""`make bench`: each figure is a ratio to its baseline, from interleaved runs."""

import os

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "settings.test"
django.setup()
