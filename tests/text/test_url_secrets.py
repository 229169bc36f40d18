import pytest

from wantads.text.urls import canonical_url, without_secrets


def stored(url):
    return without_secrets(canonical_url(f"https://{url}"))


@pytest.mark.parametrize(
    "rest",
    [
        "/?p=123",
        "/?page_id=48213",
        "/index.php?id=7",
        "/archives/482913",
        "/2026/03/14/my-new-tent.html",
        "/p/about.html",
        "/10-best-mp3-players-of-2026",
        "/how-to-reset-your-router",
        "/@ann/Café-au-lait",
        "/我的帐篷",
        "/हिन्दी",
    ],
)
def test_a_posts_address_is_kept_whole(rest):
    assert stored(f"blog.example{rest}") == f"blog.example{rest}"


@pytest.mark.parametrize(
    ("rest", "kept"),
    [
        ("/?code=482913&p=7", "/?code=&p=7"),
        ("/?otp=1234&email=ann@mail.example", "/?email=&otp="),
        ("/?ann@mail.example=1&f3a9c1d2=1", "/"),
        ("/verify?id=482913", "/verify?id="),
        ("/u/ann.lee@home.example/posts", "/u/*/posts"),
        ("/for/ann-marie-van-dyke%2540mail.example", "/for/*"),
        ("/for/ann-marie-van-dyke(at)mail.example", "/for/*"),
        ("/reset-password/horse/battery", "/reset-password/*"),
        ("/verify/2019", "/verify/*"),
        ("/enter/482913", "/enter/*"),
        ("/enter/482-913", "/enter/*"),
        ("/your-code-4829", "/*"),
        ("/device/WDJB-MJHT", "/device/*"),
        ("/s/abcdef", "/s/*"),
        ("/go/xkqzvbwp", "/go/*"),
        ("/go/aBcDeFgHiJ", "/go/*"),
        ("/go/3f2b8c1e-9d4a-4c7b-8e21-5a6f0d9c7b13", "/go/*"),
        ("/go/eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhIn0.c2ln", "/go/*"),
        ("/tents;jsessionid=A1B2C3", "/*"),
        ("/tents%3Fpin=4829", "/tents?pin="),
        ("/my-new-tent-3f9a8b7c1d2e", "/my-new-tent-*"),
    ],
)
def test_addresses_tokens_and_codes_are_masked(rest, kept):
    assert stored(f"blog.example{rest}") == f"blog.example{kept}"


def test_a_host_keeps_no_password_or_random_label():
    assert stored("ann:secret@9f8e7d6c5b4a39281706.blog.example/a") == "*.blog.example/a"
