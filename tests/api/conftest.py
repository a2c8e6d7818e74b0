import pytest
from django.contrib.auth.models import User

from batch_reader.models import OwnerLink
from tests.support.factories import SCOPE
from tests.support.sites import signed_in


@pytest.fixture
def owner(our_database):
    """A client signed in as a local user who is linked to the factories' owner."""
    user = User.objects.create_user("linked")
    OwnerLink.objects.create(user=user, host_user_id=SCOPE.user_id)
    return signed_in(user)
