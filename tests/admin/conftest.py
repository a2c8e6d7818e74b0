import pytest
from django.contrib.auth.models import User

from tests.support.sites import signed_in


@pytest.fixture
def root(our_database):
    return signed_in(User.objects.create_superuser("root"))
