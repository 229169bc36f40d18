import pytest

import wantads
from tests.recommending.synthetic_community import filled


@pytest.fixture
def own_copy(community, tmp_path):
    return wantads.Site(community.backup(tmp_path / "copy"))


@pytest.fixture(scope="package")
def community(tmp_path_factory):
    return filled(wantads.Site(tmp_path_factory.mktemp("community")))
