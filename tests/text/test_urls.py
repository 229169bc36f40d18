from wantads.text.urls import canonical_url, matches_pattern, without_secrets


def test_one_page_has_one_address():
    spellings = [
        "https://blog.example/café/?b=2&a=1",
        "HTTP://www.Blog.example:80/caf%C3%A9?a=1&utm_source=x&b=2&fbclid=y#top",
        "blog.example/café/index.html?a=1&b=2&m=1",
    ]
    assert {canonical_url(url) for url in spellings} == {"blog.example/café?a=1&b=2"}
    assert canonical_url("https://blog.example/?p=1") != canonical_url("https://blog.example/?p=2")
    assert without_secrets("blog.example/?p=7&token=abc") == "blog.example/?p=7&token="


def test_the_front_page_pattern_does_not_cover_a_post():
    patterns = ["/", "/tag/*", "https://shop.example/*"]
    for url, expected in {
        "https://blog.example/?utm_source=x": True,
        "https://blog.example/tag/tents/2": True,
        "https://shop.example/a": True,
        "https://blog.example/?p=7": False,
        "https://blog.example/tags": False,
    }.items():
        assert matches_pattern(canonical_url(url), patterns) is expected, url
