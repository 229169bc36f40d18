from decimal import Decimal

import pytest
from hypothesis import given, strategies as st

from tests.tables.helpers import rows
from wantads import InputError
from wantads.core.money import format_money
from wantads.tables.table_schemas import CAMPAIGNS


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
    with pytest.raises(InputError, match=r"(?s)could mean 1\.2 or 1200.* decimal="):
        rows(unsettled, CAMPAIGNS)


@given(st.integers(0, 10**17))
def test_written_money_reads_back_exactly(micros):
    assert Decimal(format_money(micros)) * 10**6 == micros
    assert rows([{"id": "c", "price": format_money(micros)}], CAMPAIGNS)[0]["price"] == micros
