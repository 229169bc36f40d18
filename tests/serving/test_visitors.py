from wantads.serving.visitors import client_address, household, parsed_address


def test_forwarded_addresses_count_only_from_a_trusted_proxy():
    assert str(client_address("10.0.0.1", "192.0.2.9", ())) == "10.0.0.1"
    forged = "192.0.2.1, 192.0.2.9:443, 10.0.0.2"
    assert str(client_address("::ffff:10.0.0.1", forged, ("10.0.0.0/8",))) == "192.0.2.9"
    assert household(parsed_address("2001:db8::1")) == household(parsed_address("[2001:db8::2]:80"))
