import pytest

from tests.frontend.world import Tenant


@pytest.fixture
def theirs(db):
    """An outsider with one of everything, whose text must never show in `ours`."""
    return Tenant("Outsider", "outsider.example.com").fill()


@pytest.fixture
def ours(theirs):
    return Tenant("Example", "example.com")
