import pytest

from tests.servers import BROWSER
from wantads.serving.visitors import client_address, household, is_crawler, parsed_address


def test_forwarded_addresses_count_only_from_a_trusted_proxy():
    assert str(client_address("10.0.0.1", "192.0.2.9", ())) == "10.0.0.1"
    forged = "192.0.2.1, 192.0.2.9:443, 10.0.0.2"
    assert str(client_address("::ffff:10.0.0.1", forged, ("10.0.0.0/8",))) == "192.0.2.9"
    assert household(parsed_address("2001:db8::1")) == household(parsed_address("[2001:db8::2]:80"))


@pytest.mark.parametrize(
    "agent",
    [
        "",
        "meta-externalagent/1.1",
        "Bluesky Cardyb",
        "Mozilla/5.0",
        "Mozilla/5.0 (Windows NT 10.0; Win64; x64)",
        "Newthing/0.1",
        "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; Newthing/1.1) Chrome/120.0",
        "Mozilla/5.0 (X11; Linux) AppleWebKit/537.36 Chrome/120.0 (+https://newthing.example)",
    ],
)
def test_what_is_no_browser_is_a_crawler(agent):
    assert is_crawler(agent)


@pytest.mark.parametrize(
    "agent",
    [
        BROWSER,
        "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605.1.15 "
        "(KHTML, like Gecko) Mobile/15E148 [FBAN/FBIOS;FBAV/490.0]",
        "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) "
        "SamsungBrowser/27.0 Chrome/125.0.0.0 Mobile Safari/537.36",
        "Opera/9.80 (J2ME/MIDP; Opera Mini/9.80; U; en) Presto/2.12 Version/12.16",
        "Mozilla/5.0 (compatible; MSIE 10.0; Windows NT 6.1; Trident/6.0)",
        "OurForum/4.2 (Android 15; Pixel 8)",
    ],
)
def test_browsers_and_apps_are_people(agent):
    assert not is_crawler(agent)
