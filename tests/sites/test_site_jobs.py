import csv
import json
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from hypothesis import given, settings, strategies as st

import wantads
from tests.conftest import EXAMPLES
from wantads import InputError, Page, WantadsError
from wantads.core.settings import change_settings
from wantads.sites import post_reading
from wantads.tables.table_writer import FORMATS

TABLES = {
    "ads": [
        {
            "id": "007",
            "title": "=1+1",
            "description": "'=quoted\nline",
            "url": "https://a.example/?a=1,2",
        },
        {
            "id": "12345678901234567890",
            "title": "@Tea; “good”",
            "sensitive_ok": "y",
            "status": "paused",
        },
    ],
    "posts": [{"id": "-5", "text": "<p>Hi</p>", "time": "2026-01-02 03:04:05.678", "tags": "a; b"}],
    "members": [{"id": "u", "personalize": "no", "City": "+Oslo", "+age": 30}, {"id": "Total"}],
    "clicks": [{"user": "u", "ad": "007", "time": 1773502200}, {"user": "v", "ad": "x"}],
    "visits": [{"user": "u", "visited": "v", "count": 1200}],
    "campaigns": [
        {"id": "c", "pricing": "CPC", "price": "1.234", "share": "12.5%", "end": "2026-05-01"}
    ],
}
NOTHING = "The meeting was moved from Tuesday to Wednesday."


def counts(result):
    return result.added, result.updated, result.unchanged


def stored(site, query):
    with site.storage.database.reading() as connection:
        return connection.exec_driver_sql(query).all()


def days_ago(days):
    return datetime.now(UTC) - timedelta(days)


def test_a_site_from_the_first_release_opens_whole_and_serves(site):
    site.folder.mkdir()
    config = Config()
    config.set_main_option("script_location", "wantads.store:migrations")
    with sa.create_engine(f"sqlite:///{site.folder}/site.db").begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "0001")
        for statement in (
            "changes VALUES (1, 'ads'), (2, 'posts')",
            "ads (id, title, url, status, added, changed) "
            "VALUES ('a', 'Tents', 'https://shop.example/', 'active', 1, 1)",
            "posts VALUES ('p', NULL, 'https://blog.example/p/', 5, 'x', 'active', 2, 2, 'd', "
            "NULL, 'I need a tent.')",
        ):
            connection.exec_driver_sql(f"INSERT INTO {statement}")
    assert site.get("posts", "p")["text"] == "I need a tent."
    assert site.decide({"url": "blog.example/p"}, explain=True).ads[0].explanation.page_fit > 0.3
    site.train()
    [model] = site.folder.glob("models/*-*")
    shutil.rmtree(model / "serving")
    manifest = json.loads((model / "manifest.json").read_text())
    for later in ("served_views", "served_clicks"):
        del manifest["fields"]["training"][later]
    (model / "manifest.json").write_text(json.dumps(manifest))
    reopened = wantads.Site(site.folder)
    assert reopened.recommend("u")[0].ads[0].id == reopened.decide({"id": "p"}).ads[0].id == "a"


@pytest.mark.parametrize("suffix", [*FORMATS, ".csv.gz", ".parquet.gz"])
def test_an_export_imports_again_unchanged(any_site, tmp_path, suffix):
    site = any_site
    site.folder.mkdir(exist_ok=True)
    change_settings(site.storage.settings_file, time_zone="Asia/Tokyo")
    for table, rows in TABLES.items():
        assert counts(site.import_(table, rows)) == (len(rows), 0, 0)
        assert site.export(table, tmp_path / f"{table}{suffix}") == len(rows)
        assert counts(site.import_(table, tmp_path / f"{table}{suffix}")) == (0, 0, len(rows))


@settings(max_examples=25)
@given(
    st.lists(
        st.text(min_size=1, max_size=8).filter(lambda t: t.isprintable() and t.strip()),
        min_size=1,
        max_size=4,
    )
)
def test_any_text_survives_an_export(tmp_path_factory, texts):
    site = wantads.Site(tmp_path_factory.mktemp("site"))
    site.import_("ads", [{"id": n, "title": f"{text}."} for n, text in enumerate(texts)])
    for suffix in (".csv", ".xlsx"):
        site.export("ads", site.folder / f"ads{suffix}")
        assert site.import_("ads", site.folder / f"ads{suffix}").unchanged == len(texts)


def test_no_exported_cell_is_a_formula(site, tmp_path):
    site.import_("members", [{"id": "=cmd()", "interests": "@a", "=key": "-2+3"}])
    site.export("members", tmp_path / "members.csv")
    with (tmp_path / "members.csv").open(encoding="utf-8-sig") as file:
        cells = [cell for row in csv.reader(file) for cell in row if cell]
    assert "'=cmd()" in cells
    assert not [cell for cell in cells if cell[0] in "=+-@"]


def test_an_update_keeps_the_columns_that_the_file_lacks(any_site):
    site = any_site
    site.import_("ads", [{"id": "a", "title": "Tea", "campaign": "c", "status": "paused"}])
    assert counts(site.import_("ads", [{"id": "a", "title": "Green tea"}])) == (0, 1, 0)
    assert stored(site, "SELECT title, campaign, status FROM ads") == [("Green tea", "c", "paused")]


def test_an_empty_cell_undoes_no_opt_out(any_site):
    site = any_site
    site.import_("members", [{"id": "u", "personalize": "no", "city": "Oslo"}])
    site.import_("members", [{"id": "u", "personalize": "", "age": "30"}])
    assert stored(site, "SELECT personalize, attributes FROM members") == [
        (0, '{"age": "30", "city": "Oslo"}')
    ]


def test_clicks_and_visits_never_double(any_site):
    site = any_site
    clicks = [{"user": f"u{n % 7}", "ad": f"a{n}"} for n in range(450)]
    assert counts(site.import_("clicks", clicks + clicks[:5])) == (450, 0, 5)
    assert counts(site.import_("clicks", clicks)) == (0, 0, 450)
    assert counts(site.import_("clicks", [click | {"time": "2025-01-01"} for click in clicks])) == (
        0,
        450,
        0,
    )
    assert counts(site.import_("clicks", clicks)) == (0, 0, 450)
    for _ in range(2):
        site.import_("visits", [{"follower": "u", "followed": "v"}] * 3)
    assert stored(site, "SELECT count FROM visits") == [(3,)]
    assert counts(site.import_("visits", [{"user": "u", "visited": "v", "count": 5}])) == (0, 1, 0)
    assert site.status().rows["clicks"] == 450


def test_a_bad_row_stops_the_import_unless_rejects_are_kept(site, write, tmp_path):
    file = write("ads.csv", "id,title,url\n1,Tea,https://a.example\n2,Bad,ftp://a.example\n")
    with pytest.raises(InputError, match=r"(?s)line 3, column url: .*--rejects"):
        site.import_("ads", file)
    assert not site.folder.exists()
    result = site.import_("ads", file, rejects=tmp_path / "bad.csv")
    assert (result.read, result.added, result.rejected) == (2, 1, 1)
    mended = (tmp_path / "bad.csv").read_text(encoding="utf-8").replace("ftp:", "https:")
    assert counts(site.import_("ads", write("mended.csv", mended))) == (1, 0, 0)
    with pytest.raises(InputError, match="would overwrite"):
        site.import_("ads", file, rejects=file)


def test_a_dry_run_counts_and_changes_nothing(any_site):
    site = any_site
    site.import_("ads", [{"id": "a", "title": "Tea"}])
    result = site.import_(
        "ads", [{"SKU": "b", "Headline": "Tents", "colour": "red"}], dry_run=True, sync=True
    )
    assert (result.added, result.retired, result.ignored_columns) == (1, 1, ["colour"])
    assert result.columns == {"id": "SKU", "title": "Headline"}
    assert stored(site, "SELECT id, status FROM ads") == [("a", "active")]


def test_sync_retires_what_is_gone_but_not_what_was_rejected(any_site, tmp_path, write):
    site = any_site
    ads = [{"id": key, "title": key} for key in "abc"]
    site.import_("ads", ads)
    site.import_("ads", [ads[0], {"id": "b", "title": ""}], sync=True, rejects=tmp_path / "bad.csv")
    assert stored(site, "SELECT id FROM ads WHERE status = 'retired'") == [("c",)]
    assert counts(site.import_("ads", ads)) == (0, 1, 2)
    with pytest.raises(InputError, match="is empty"):
        site.import_("ads", write("none.csv", "id,title\n"), sync=True)


def test_tables_arrive_in_any_order(any_site):
    site = any_site
    assert site.import_("clicks", TABLES["clicks"]).dangling == {"clicks on an unknown ad": 2}
    site.import_("ads", [{"id": "007", "title": "Tea", "campaign": "c"}])
    assert site.status().dangling == {"clicks on an unknown ad": 1, "ads of an unknown campaign": 1}


def test_a_killed_import_leaves_the_site_as_it_was_and_a_backup_meanwhile_is_whole(
    site, write, tmp_path
):
    site.import_("clicks", TABLES["clicks"])
    big = write(
        "big.csv", "user,ad\n" + "".join(f"member-{n:040},a{n % 999}\n" for n in range(1_500_000))
    )
    journal = site.folder / "site.db-wal"
    with subprocess.Popen(
        [sys.executable, "-m", "wantads", "import", "clicks", big, "--site", site.folder]
    ) as process:
        try:
            while process.poll() is None and not (
                journal.exists() and journal.stat().st_size > 10**6
            ):
                time.sleep(0.002)
            process.send_signal(signal.SIGSTOP)
            copy = wantads.Site(site.backup(tmp_path / "copy"))
        finally:
            process.kill()
    assert process.returncode == -signal.SIGKILL
    assert site.status().rows["clicks"] == copy.status().rows["clicks"] == 2
    assert stored(site, "PRAGMA integrity_check") == [("ok",)]


def test_posts_are_read_newest_first_and_again_only_when_text_or_reader_changes(
    any_site, monkeypatch
):
    site = any_site
    rows = [{"id": n, "text": f"Post {n}.", "time": days_ago(n)} for n in range(40)]
    assert site.import_("posts", rows, read_for=0).unread_posts == 40
    with monkeypatch.context() as patched:
        patched.setattr(post_reading, "monotonic", iter([0, 0, 9]).__next__)
        assert site.read_posts(seconds=1) == (32, 8)
    assert stored(site, "SELECT max(CAST(post AS INTEGER)) FROM readings") == [(31,)]
    assert site.read_posts() == (8, 0)
    changed = [rows[0] | {"text": "New."}, rows[1] | {"tags": "tea"}]
    assert site.import_("posts", changed, read_for=0).unread_posts == 1
    monkeypatch.setattr(post_reading, "READER_VERSION", "next")
    assert site.read_posts() == (40, 0)


def test_a_profile_fades_and_takes_nothing_sensitive(any_site):
    site = any_site
    grief = (EXAMPLES / "posts/a-hard-week.txt").read_text(encoding="utf-8")
    texts = {
        "I need a tent.": 1,
        "I want a kayak.": 60,
        "I need a printer.": 900,
        "I love golf.": 20,
        "I hate golf.": 10,
        f"{grief} I need an urn.": 0,
    }
    rows = [{"author": "ann", "text": text, "time": days_ago(days)} for text, days in texts.items()]
    site.import_("posts", [*rows[:-1], rows[-1] | {"tags": "grief"}])
    site.import_("members", [{"id": "ann", "interests": "jazz"}])
    profile = site.profile("ann")
    assert dict(profile.interests) == pytest.approx(
        {"jazz": 1, "tent": 0.98, "kayak": 0.25}, abs=0.01
    )
    assert profile.avoids == ("golf",)
    for change in ({"personalize": "no"}, {"personalize": "yes", "minor": "yes"}):
        site.import_("members", [{"id": "ann"} | change])
        assert site.profile("ann").interests == ()


def test_match_uses_the_sites_ads_profiles_and_latest_changes(any_site):
    site = any_site
    site.import_("ads", EXAMPLES / "ads.csv")
    site.import_(
        "posts",
        [{"id": n, "author": "ann", "text": t} for n, t in enumerate([NOTHING, "I need a kayak."])],
    )
    assert site.match(posts=["0"])[0].ads == ()
    site.import_("ads", [{"id": "kayak", "title": "Sea kayaks"}])
    for [matches] in (site.match(posts=["0"]), site.match(Page(NOTHING), author="ann")):
        assert (matches.level, matches.ads[0].id) == ("profile", "kayak")
    site.import_("ads", [{"id": "kayak", "title": "Sea kayaks", "status": "paused"}])
    assert site.match(posts=["1"], method="bcca")[0].ads == ()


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


def test_a_missing_or_newer_or_damaged_site_is_refused(site):
    with pytest.raises(InputError, match="no site in"):
        site.status()
    site.import_("ads", TABLES["ads"])
    with closing(sqlite3.connect(site.folder / "site.db")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(WantadsError, match="newer release"):
        wantads.Site(site.folder).status()
    (site.folder / "site.db").write_bytes(b"junk" * 100)
    with pytest.raises(WantadsError, match=r"site\.db can't be used"):
        wantads.Site(site.folder).status()
