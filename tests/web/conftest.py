"""A real server with two workers, which the tests of the API share."""

import pytest

import wantads
from tests.servers import Server, soon, stock
from wantads.core.settings import change_settings

CPC = {"id": "c", "advertiser": "Acme", "pricing": "cpc", "price": "1"}


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    site = stock(wantads.Site(tmp_path_factory.mktemp("served") / "site"), [CPC])
    change_settings(site.storage.settings_file, exploration=0)
    site.train()
    with Server(site) as started:
        yield started
        assert "traceback" not in started.log


def everywhere(condition):
    """Each call is a new connection, so a run of them reaches every worker."""
    soon(lambda: all(condition() for _ in range(12)))
