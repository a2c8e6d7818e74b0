"""`make bench`: each figure is a ratio to its baseline, from interleaved runs."""

import gc
import importlib
import os

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "settings.test"
django.setup()

# The tests make the garbage collector lazy, which would flatter our figures.
_as_users_have_it = gc.get_threshold()
importlib.import_module("tests")
gc.set_threshold(*_as_users_have_it)
