"""A file as people save it gives the same rows as a clean one."""

import gzip
import json
from datetime import datetime

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, strategies as st

from tests.tables.helpers import rows
from wantads import InputError
from wantads.tables.grid import LINE
from wantads.tables.table_reader import read_table
from wantads.tables.table_schemas import ADS, CAMPAIGNS, CLICKS

LONG_ID = "12345678901234567890"


ROWS = [
    {"id": "007", "title": "Café crème, très bon", "sensitive_ok": True},
    {"id": LONG_ID, "title": 'A 5" screen', "sensitive_ok": False},
]


CLEAN = f'id,title,sensitive_ok\n007,"Café crème, très bon",true\n{LONG_ID},"A 5"" screen",false\n'


SEMICOLONS = (
    f'ID;Headline;Sensitive OK\r\n007;Café crème, très bon;Ja\r\n{LONG_ID};A 5" screen;Nein\r\n'
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("clean.csv", CLEAN.encode()),
        ("bom.csv", CLEAN.encode("utf-8-sig")),
        ("packed.CSV.gz", gzip.compress(CLEAN.encode())),
        ("windows.csv", SEMICOLONS.encode("cp1252")),
        ("unicode.txt", SEMICOLONS.replace(";", "\t").encode("utf-16")),
        ("mac.csv", SEMICOLONS.replace("\r\n", "\r").encode("mac_roman")),
        ("hint.csv", f"sep=;\n{SEMICOLONS}".encode()),
        ("report.csv", f"Ads for May, 2026\n\n{CLEAN}\n,,\nTotal,2,\n".encode()),
        ("pasted.csv", f"```csv\n{CLEAN}```\n".replace("é ", "é\xa0").encode()),
        ("joined.csv", (CLEAN + CLEAN).encode()),
        ("list.json", json.dumps(ROWS, indent=1).replace(f'"{LONG_ID}"', LONG_ID).encode()),
        ("wrapped.json", json.dumps({"data": ROWS}).encode()),
        ("lines.jsonl", "\n\n".join(map(json.dumps, ROWS)).encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_way_of_saving_gives_the_same_rows(write, name, content):
    assert rows(write(name, content)) == ROWS


def test_frames_parquet_and_a_workbook_with_a_cover_sheet(tmp_path):
    pl.DataFrame(ROWS).write_parquet(tmp_path / "ads.parquet")
    with xlsxwriter.Workbook(tmp_path / "ads.xlsx") as book:
        book.add_worksheet("Read me").write(0, 0, "Notes")
        sheet = book.add_worksheet()
        for line, cells in enumerate([["Spring"], [], list(ROWS[0]), *(r.values() for r in ROWS)]):
            sheet.write_row(line + 1, 1, list(cells))
    frames = pl.DataFrame(ROWS), pd.DataFrame(ROWS), pd.DataFrame(ROWS).set_index("id")
    for source in (*frames, tmp_path / "ads.parquet", tmp_path / "ads.xlsx"):
        assert rows(source) == ROWS


def test_numbers_and_dates_in_a_workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "c.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(1, 0, ["id", "price", "start"])
        sheet.write_row(2, 0, [123456789012, 1.234])
        sheet.write_datetime(
            2, 2, datetime(1970, 1, 2), book.add_format({"num_format": "dd/mm/yy"})
        )
        sheet.write_row(3, 0, [2, "free"])
    table = read_table(tmp_path / "c.xlsx", CAMPAIGNS)
    assert table.rows.drop(LINE).rows() == [("123456789012", 1_234_000, 86_400_000_000)]
    assert "row 4, column price: 'free'" in table.describe_problems()


def test_a_missing_id_comes_from_the_content():
    first, second = rows([{"title": "Tents"}, {"title": "Tea"}])
    assert first["id"] != second["id"]
    assert rows([{"title": "Tea", "url": None, "status": "paused"}])[0]["id"] == second["id"]


@pytest.mark.parametrize(
    ("schema", "row", "cause"),
    [
        (ADS, {"title": " ", "id": "1"}, "column title: is empty"),
        (ADS, {"title": "x" * 4001}, "longer than 4,000"),
        (ADS, {"title": "x", "url": "javascript:alert(1)"}, "not an http or https link"),
        (ADS, {"title": "x", "url": "java\nscript://a.example/"}, "not an http or https link"),
        (ADS, {"title": "x", "image": "file:///etc/passwd"}, "not an http or https link"),
        (ADS, {"title": "x", "sensitive_ok": "maybe"}, "neither yes nor no"),
        (ADS, {"title": "x", "id": "1.23457E+19"}, "a spreadsheet rounded"),
        (CLICKS, {"user": "u", "ad": "a", "time": "2026-02-30"}, "not a date"),
        (CLICKS, {"user": "u", "ad": "a", "time": "2026-02-03 25:00"}, "not a date"),
        (CLICKS, {"user": "u", "ad": "a", "time": "2162-01-01"}, "in the past"),
        (CAMPAIGNS, {"id": "c", "start": "2026-02-02", "end": "2026-01-01"}, "before the start"),
        (CAMPAIGNS, {"id": "c", "price": "-1"}, "is negative"),
        (CAMPAIGNS, {"id": "c", "price": "$1", "budget": "€5"}, "is not in the currency"),
        (CAMPAIGNS, {"id": "c", "share": "25"}, "like 25% or 0.25"),
        (CAMPAIGNS, {"id": "c", "view_goal": "1.5"}, "not a whole number"),
        (CAMPAIGNS, {"id": "c", "pricing": "cpa"}, "not one of cpc, cpm, flat, house"),
    ],
)
def test_a_bad_cell_is_named(schema, row, cause):
    with pytest.raises(InputError, match=f"(?s)row 1, .*{cause.removeprefix('column ')}"):
        rows([row], schema)


def test_problems_carry_the_files_own_line_numbers(write):
    content = 'Title row\nid,title\n1,"two\nlines"\n\n2,Tea,cakes\n1,Other\n3,\n'
    assert read_table(write("ads.csv", content), ADS).describe_problems().splitlines()[1:] == [
        "  line 6 has 3 cells under 2 headings; put quotes around a cell that holds ','",
        "  line 7, column id: '1' is also on line 3, with other values",
        "  line 8, column title: is empty",
    ]


@given(
    st.binary(max_size=60)
    | st.text(',;"\n\r\t {}[]:a1\0', max_size=60).map(lambda t: f"id,title\n{t}".encode())
)
def test_no_file_crashes_the_reader(tmp_path_factory, content):
    for name in ("f.csv", "f.json", "f.xml"):
        path = tmp_path_factory.getbasetemp() / name
        path.write_bytes(content)
        try:
            assert None not in read_table(path, ADS).rows["title"]
        except InputError as error:
            assert name in str(error)


def test_a_flag_written_as_a_decimal_and_a_padded_id_are_read():
    found = rows([{"id": "a\0", "title": "Tea", "sensitive_ok": "1.0", "keywords": "tea\0"}])
    assert found == [{"id": "a", "title": "Tea", "keywords": "tea", "sensitive_ok": True}]
