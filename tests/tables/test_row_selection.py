from tests.tables.helpers import rows


def test_an_ad_called_total_gym_is_no_total_row(write):
    assert len(rows(write("ads.csv", "title,id\nTents, 1\nTotal Gym,2\n"))) == 2
