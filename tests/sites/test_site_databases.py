import shutil
import tarfile
from pathlib import Path

import pytest

import wantads
from tests.servers import stock
from tests.sites.helpers import CPC, TABLES, first_ad, totals
from wantads.core.errors import StoreError
from wantads.core.settings import Settings
from wantads.store.database import LEDGER, SITE

DAMAGE = {
    "missing": Path.unlink,
    "empty": lambda file: file.write_bytes(b""),
    "halved": lambda file: file.write_bytes(file.read_bytes()[: file.stat().st_size // 2]),
}


def released_site(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "store/released/site-0.2.0.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return wantads.Site(tmp_path / "site")


@pytest.mark.parametrize("is_released", [False, True])
@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name", ["site.db", "ledger.db"])
def test_a_lost_database_is_not_made_anew(site, tmp_path, name, damage, is_released):
    released_site(tmp_path) if is_released else site.import_("ads", TABLES["ads"])
    file = site.folder / name
    whole = file.read_bytes()
    DAMAGE[damage](file)
    site = wantads.Site(site.folder)
    jobs = [site.status, site.decide, lambda: site.backup(tmp_path / "copy")]
    jobs.append(lambda: site.move("postgresql://127.0.0.1:1/never_reached"))
    if name == "site.db":
        jobs.append(lambda: site.import_("ads", TABLES["ads"]))
    for job in jobs:
        with pytest.raises(wantads.WantadsError, match=f"{name} .*from a backup|no SQLite"):
            job()
    assert file.exists() == (damage != "missing")
    file.write_bytes(whole)
    assert wantads.Site(site.folder).status().rows["ads"]


def test_a_new_sites_ledger_stands_in_for_a_lost_one(site, tmp_path):
    stock(site, [CPC])
    wantads.Site(tmp_path / "new").init()
    shutil.copy(tmp_path / "new/ledger.db", site.folder)
    site.follow(first_ad(site, "v").click_url)
    assert totals(site) == (1, 1, 0, "1.00")


def test_a_ledger_that_is_deleted_while_in_use_confirms_nothing(site):
    ad = first_ad(stock(site, [CPC]), "v")
    (site.folder / "ledger.db").unlink()
    with pytest.raises(StoreError, match=r"ledger\.db is missing"):
        site.follow(ad.click_url)


def test_a_released_site_that_never_had_a_ledger_opens(tmp_path):
    site = released_site(tmp_path)
    (site.folder / "ledger.db").unlink()
    shutil.rmtree(site.folder / "models")
    assert site.decide({"id": "camp"}).ads


def test_a_released_site_that_was_only_initialized_opens(site, write):
    write("site/site.db", "")
    write("site/wantads.toml", Settings().to_toml())
    assert site.import_("ads", TABLES["ads"]).added == 2


@pytest.mark.parametrize(
    "tables",
    [
        ["events"],
        [*LEDGER.metadata.tables, LEDGER.version_table],
        [*SITE.metadata.tables, SITE.version_table],
    ],
)
def test_dropped_tables_are_not_made_anew(any_site, tables):
    any_site.import_("ads", TABLES["ads"])
    storage = any_site.storage
    with (storage.ledger if "events" in tables else storage.database).writing() as connection:
        for table in tables:
            connection.exec_driver_sql(f"DROP TABLE {table}")
    with pytest.raises(StoreError, match=f"lost these tables: .*{tables[0]}.*from a backup"):
        wantads.Site(any_site.folder).status()
