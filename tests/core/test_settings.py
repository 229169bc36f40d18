import pytest

from wantads import InputError
from wantads.core.settings import Settings, change_settings, read_settings


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [
        ("time_zone", "Mars", "Europe/Berlin"),
        ("currency", "EUR\n", "EUR"),
        ("public_url", "ads.example", "https://"),
        ("trusted_proxies", ["127.0.0.1", "proxy"], "'proxy' is not an address"),
        ("languages", ["de", 1], r"default is \[\]"),
        ("personalize", 0, "default is true"),
        ("retention_days", 1, "Give 2 to 36,500"),
        ("retention_days", 30.0, "default is 90"),
        ("exploration", True, "default is 0.05"),
        ("exploration", float("nan"), "Give 0 to 1"),
        ("self", 1, "The settings are"),
    ],
)
def test_a_bad_setting_is_named(name, value, advice):
    with pytest.raises(InputError, match=f"{name}.*{advice}"):
        Settings(**{name: value})


def test_settings_are_values():
    lone, listed = (
        Settings(languages="de", exploration=1),
        Settings(languages=["de"], exploration=1.0),
    )
    assert lone.languages == ("de",)
    assert len({lone, listed, Settings()}) == 2


def test_a_file_reads_back_and_keeps_its_comments(tmp_path):
    path = tmp_path / "wantads.toml"
    assert read_settings(path) == Settings()
    path.write_text("# Mine\n" + Settings(name='Café "X"').to_toml(), encoding="utf-8")
    change_settings(path, other_pages="/", click_prior=0.000001)
    with pytest.raises(InputError, match="author_share"):
        change_settings(path, author_share=2)
    assert read_settings(path) == Settings(name='Café "X"', other_pages=["/"], click_prior=1e-6)
    assert path.read_text(encoding="utf-8").startswith("# Mine\n# Where days begin")
