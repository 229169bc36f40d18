"""A file as people save it gives the same rows as a clean one."""

import gzip
import json
from datetime import UTC, datetime
from decimal import Decimal

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, strategies as st

from wantads import InputError
from wantads.core.money import format_money
from wantads.tables.grid import LINE
from wantads.tables.read_options import ReadOptions
from wantads.tables.table_reader import read_table
from wantads.tables.table_schemas import ADS, CAMPAIGNS, CLICKS, POSTS

LONG_ID = "12345678901234567890"
ROWS = [
    {"id": "007", "title": "Café crème, très bon", "sensitive_ok": True},
    {"id": LONG_ID, "title": 'A 5" screen', "sensitive_ok": False},
]
CLEAN = f'id,title,sensitive_ok\n007,"Café crème, très bon",true\n{LONG_ID},"A 5"" screen",false\n'
SEMICOLONS = (
    f'ID;Headline;Sensitive OK\r\n007;Café crème, très bon;Ja\r\n{LONG_ID};A 5" screen;Nein\r\n'
)


def rows(source, schema=ADS, **options):
    return read_table(source, schema, ReadOptions(**options)).require_clean().drop(LINE).to_dicts()


def times(*cells, **options):
    found = rows(
        [{"id": n, "text": "a", "time": cell} for n, cell in enumerate(cells)], POSTS, **options
    )
    return [
        datetime.fromtimestamp(row["time"] / 1e6, UTC).strftime("%Y-%m-%d %H:%M") for row in found
    ]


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


def test_an_ad_called_total_gym_is_no_total_row(write):
    assert len(rows(write("ads.csv", "title,id\nTents, 1\nTotal Gym,2\n"))) == 2


def test_a_missing_id_comes_from_the_content():
    first, second = rows([{"title": "Tents"}, {"title": "Tea"}])
    assert first["id"] != second["id"]
    assert rows([{"title": "Tea", "url": None, "status": "paused"}])[0]["id"] == second["id"]


def test_a_column_can_be_chosen():
    source = [{"Title": "Mr", "Slogan": "Tents", "id": 1}]
    assert rows(source, columns={"title": "slogan"}) == [{"id": "1", "title": "Tents"}]
    with pytest.raises(InputError, match="no column 'motto'"):
        rows(source, columns={"title": "motto"})


@pytest.mark.parametrize(
    "cell",
    [
        "2026-03-14T15:30:00Z",
        "2026-03-14 16:30:00.000+01:00",
        "2026/3/14 15:30",
        "14.03.2026 15:30",
        "3/14/26 3:30 PM",
        "14-Mar-2026 15:30:00",
        "March 14th, 2026 at 3:30 p.m.",
        "14. März 2026 15:30",
        "Sat, 14 Mar 2026 10:30:00 -0500",
        "Sat Mar 14 15:30:00 UTC 2026",
        "2026-03-14 11:30 EDT",
        "2026年3月14日 15:30",
        "20260314T153000Z",
        "1773502200",
        "1773502200000",
        "46095.6458333333",
        datetime(2026, 3, 14, 15, 30),
    ],
)
def test_spellings_of_a_time(cell):
    assert times(cell) == ["2026-03-14 15:30"]
    assert times("2020-01-01T00:00:00Z", cell)[1] == "2026-03-14 15:30"


def test_day_and_month_are_settled_by_the_column_or_refused():
    assert times("01/02/2026", "13/02/2026")[0] == "2026-02-01 00:00"
    assert times("01/02/2026", "02/13/2026")[0] == "2026-01-02 00:00"
    assert times("01/02/2026", date_order="dmy") == ["2026-02-01 00:00"]
    with pytest.raises(InputError, match=r"row 2, column time: '01/02/2026' .* --date-order"):
        times("2026-01-01T00:00:00Z", "01/02/2026")


def test_local_times_follow_daylight_saving():
    cells = "2026-01-10 12:00:00", "2026-07-10 12:00", "2026-03-29 02:30", "2026-10-25 02:30"
    assert [time[11:] for time in times(*cells, time_zone="Europe/Berlin")] == [
        "11:00",
        "10:00",
        "01:30",
        "00:30",
    ]


def test_a_campaign_runs_through_its_last_day():
    [row] = rows([{"id": "c", "start": "2026-05-01", "end": "2026-05-01"}], CAMPAIGNS)
    assert row["end"] - row["start"] == 86_400_000_000


@pytest.mark.parametrize(
    "cell", ["1200.5", "$1,200.50", "1.200,50 €", "1 200,5", "CHF 1'200.50", "1200.50 usd"]
)
def test_spellings_of_a_price(cell):
    assert rows([{"id": "c", "price": cell}], CAMPAIGNS)[0]["price"] == 1_200_500_000


def test_a_thousand_or_one_is_settled_by_the_other_amounts_or_refused(write):
    assert (
        rows(write("c.csv", "id;price;budget\nc;0,50;1.200\n"), CAMPAIGNS)[0]["budget"]
        == 1200 * 10**6
    )
    unsettled = write("d.csv", "id;budget\nc;1.200\n")
    assert rows(unsettled, CAMPAIGNS, decimal="point")[0]["budget"] == 1_200_000
    with pytest.raises(InputError, match=r"could mean 1\.2 or 1200; set --decimal"):
        rows(unsettled, CAMPAIGNS)


@given(st.integers(0, 10**17))
def test_written_money_reads_back_exactly(micros):
    assert Decimal(format_money(micros)) * 10**6 == micros
    assert rows([{"id": "c", "price": format_money(micros)}], CAMPAIGNS)[0]["price"] == micros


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


def test_an_open_quote_swallows_no_rows(write):
    with pytest.raises(InputError, match="line 3: a quoted cell is not closed"):
        rows(write("ads.csv", 'id,title\n1,Tea\n2,"Tents\n3,Boots\n'))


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


def test_a_file_that_was_cut_off_is_refused(write):
    assert len(rows(write("short.csv", "id,title,url\n1,Tea\n"))) == 1
    with pytest.raises(InputError, match="line 2 stops short"):
        rows(write("cut.csv", "id,title,url\n1,Te"))


def test_a_code_page_is_guessed_or_stated(write):
    assert (
        rows(write("a.csv", "title\nTent £20 – Men’s\n", "cp1252"))[0]["title"]
        == "Tent £20 – Men’s"
    )
    assert rows(write("b.csv", "title\nGröße\n", "cp850"), encoding="cp850")[0]["title"] == "Größe"


def test_a_flag_written_as_a_decimal_and_a_padded_id_are_read():
    found = rows([{"id": "a\0", "title": "Tea", "sensitive_ok": "1.0", "keywords": "tea\0"}])
    assert found == [{"id": "a", "title": "Tea", "keywords": "tea", "sensitive_ok": True}]
