import shutil

import pytest

import wantads
from tests.sites.helpers import TABLES
from wantads import InputError
from wantads.core.settings import change_settings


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


@pytest.fixture
def careful_site(site):
    site.import_("ads", TABLES["ads"])
    change_settings(site.storage.settings_file, personalize=False, retention_days=365)
    return site


def test_settings_cut_at_any_byte_are_refused(careful_site):
    file, whole = careful_site.storage.settings_file, careful_site.settings
    text = file.read_bytes()
    for length in range(len(text.rstrip())):
        file.write_bytes(text[:length])
        with pytest.raises(InputError, match=r"wantads\.toml\.last-good"):
            _ = wantads.Site(careful_site.folder).settings
    shutil.copy(file.with_name("wantads.toml.last-good"), file)
    assert wantads.Site(careful_site.folder).settings == whole


@pytest.mark.parametrize("has_copy", [True, False])
@pytest.mark.parametrize("content", [None, b"", b"\0" * 500, b"# Nothing\n"])
def test_lost_settings_are_never_replaced_by_the_defaults(careful_site, content, has_copy):
    file = careful_site.storage.settings_file
    file.unlink() if content is None else file.write_bytes(content)
    if not has_copy:
        file.with_name("wantads.toml.last-good").unlink()
    site = wantads.Site(careful_site.folder)
    for job in (site.status, lambda: site.import_("ads", TABLES["ads"])):
        with pytest.raises(InputError, match="last-good" if has_copy else "from a backup"):
            job()
    with pytest.raises(InputError):
        site.init()
    assert (file.read_bytes() if file.exists() else None) == content


def test_a_save_that_changes_a_value_and_is_cut_short_is_refused(careful_site):
    file = careful_site.storage.settings_file
    file.write_text(file.read_text().replace("UTC", "Asia/Tokyo").partition("retention_days")[0])
    with pytest.raises(InputError, match="lost its end"):
        careful_site.status()
    with pytest.raises(InputError, match="lost its end"):
        change_settings(file, train_every_hours=1)
    file.with_name("wantads.toml.last-good").unlink()
    assert careful_site.settings.time_zone == "Asia/Tokyo"


def test_settings_may_be_written_anew_or_lose_a_line(careful_site):
    file = careful_site.storage.settings_file
    file.write_text(file.read_text().replace("personalize = false\n", ""))
    assert careful_site.settings.personalize
    file.write_text('time_zone = "Asia/Tokyo"\n')
    assert careful_site.settings.retention_days == 90
    assert file.with_name("wantads.toml.last-good").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("text", ["", "retention_days = ", 'languages = ["klingon"]'])
def test_a_worker_that_starts_on_bad_settings_has_the_last_good_ones(careful_site, text):
    careful_site.storage.settings_file.write_text(text)
    storage = wantads.Site(careful_site.folder).storage
    storage.keep_open("")
    assert (storage.settings.personalize, storage.settings.retention_days) == (False, 365)
