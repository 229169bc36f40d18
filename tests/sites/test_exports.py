import csv

import pytest
from hypothesis import given, settings, strategies as st

import wantads
from tests.sites.helpers import (
    TABLES,
    counts,
)
from wantads.core.settings import change_settings
from wantads.tables.table_writer import FORMATS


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
