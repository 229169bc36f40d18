import pytest

from tests.sites.helpers import TABLES
from wantads import InputError


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("personalise = false", "no setting 'personalise'"),
        ('personalize = "no"', "can't be 'no'"),
        ('time_zone = "Mars"', "no time zone"),
    ],
)
def test_a_bad_setting_is_named(site, line, message):
    site.init()
    (site.folder / "wantads.toml").write_text(line, encoding="utf-8")
    with pytest.raises(InputError, match=rf"wantads\.toml: .*{message}"):
        site.import_("ads", TABLES["ads"])
