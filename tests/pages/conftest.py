import pytest
from django.contrib.auth.models import User

from tests.support.sites import signed_in
from tests.support.tabs import Tab


@pytest.fixture
def tab(owner):
    return Tab(owner, is_an_admin=False)


@pytest.fixture
def admins_tab(our_database):
    return Tab(signed_in(User.objects.create_superuser("root")), is_an_admin=True)


@pytest.fixture(params=["tab", "admins_tab"])
def either_tab(request):
    return request.getfixturevalue(request.param)
