from datetime import UTC, datetime

import pytest

from tests.tables.helpers import rows
from wantads import InputError
from wantads.tables.table_schemas import CAMPAIGNS, POSTS


def times(*cells, **options):
    found = rows(
        [{"id": n, "text": "a", "time": cell} for n, cell in enumerate(cells)], POSTS, **options
    )
    return [
        datetime.fromtimestamp(row["time"] / 1e6, UTC).strftime("%Y-%m-%d %H:%M") for row in found
    ]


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
    with pytest.raises(InputError, match=r"row 2, column time: '01/02/2026' .* date_order="):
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
