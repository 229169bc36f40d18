from ipaddress import ip_address

from wantads.web.proxy_watch import ProxyWatch


def test_a_public_address_is_named_only_if_it_speaks_for_many_readers(site):
    site.init()
    watch = ProxyWatch(site.storage.database)
    for number in range(30):
        watch.note(ip_address("11.0.0.1"), "192.168.0.5")  # one reader, behind an office's proxy
        watch.note(ip_address("11.0.0.2"), f"203.0.113.{number}")
    watch.note(ip_address("172.18.0.1"), "203.0.113.1")
    watch.report()
    assert sorted(site.status().untrusted_proxies) == ["11.0.0.2", "172.18.0.1"]
