import pytest

from tests.support import make_rows


@pytest.fixture
def rows():
    return make_rows()
