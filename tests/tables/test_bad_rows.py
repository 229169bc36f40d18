import pickle

import pytest

from tests.tables.helpers import rows
from wantads.core.remedies import Remedy
from wantads.tables.bad_rows import BadRowsError
from wantads.tables.table_reader import read_table
from wantads.tables.table_schemas import ADS, CAMPAIGNS


def test_problems_and_remedies_are_data(write):
    table = read_table(write("c.csv", "id;Total budget\nc;1.200\n"), CAMPAIGNS)
    assert table.describe_problems().remedies == (Remedy.CHOOSE_DECIMAL_MARK,)
    with pytest.raises(BadRowsError, match="\nNothing was imported") as caught:
        table.require_clean("Nothing was imported.", Remedy.KEEP_REJECTS)
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.kind == "bad_rows"
    assert error.problems == [(2, "Total budget", "'1.200' could mean 1.2 or 1200")]
    assert error.message.remedies == (Remedy.CHOOSE_DECIMAL_MARK, Remedy.KEEP_REJECTS)


def test_every_problem_is_kept_though_few_are_shown():
    with pytest.raises(BadRowsError, match="and 5 more") as caught:
        rows([{"id": n, "title": None} for n in range(25)], ADS)
    assert len(caught.value.problems) == 25
    assert caught.value.message.remedies == ()


def test_an_ambiguous_date_names_its_row_and_remedy():
    with pytest.raises(BadRowsError) as caught:
        rows([{"id": "c", "Start date": "01/02/2026"}], CAMPAIGNS)
    [problem] = caught.value.problems
    assert (problem.line, problem.column) == (1, "Start date")
    assert caught.value.message.remedies == (Remedy.CHOOSE_DATE_ORDER,)
