import pytest

from wantads.core.errors import InputError
from wantads.core.member_attributes import check_listed_attributes, usable_attributes

SPECIAL = (
    "religion|Religious views|religión|is_muslim|ethnicity|race|political_party|union_member"
    "|sexualorientation|health_condition|hiv_status|pregnant|disability|dna|fingerprint|Konfession"
)


def test_ordinary_attributes_pass_in_their_usual_spellings_and_no_others_do():
    names = "age|age_group|year_of_birth|Sex|gender|hometown|city|address|country_code|education"
    ordinary = dict.fromkeys(names.split("|"), "x")
    others = dict.fromkeys(["plan", "income", "email", "average", "sex_life"], "x")
    assert usable_attributes(ordinary | others, ()) == ordinary


def test_a_listed_column_passes_unless_its_value_is_special():
    listed = ("Favourite Team", "segment", "reunion")
    given = {"favourite_team": "Brann", "segment": "Roman Catholic", "reunion": "1999", "plan": "a"}
    assert usable_attributes(given, listed) == {"favourite_team": "Brann", "reunion": "1999"}
    check_listed_attributes(listed)


@pytest.mark.parametrize("name", SPECIAL.split("|"))
def test_a_special_category_never_passes_and_listing_it_is_an_error(name):
    assert usable_attributes({name: "yes"}, (name,)) == {}
    with pytest.raises(InputError, match=f"{name}.*article 9.*member_attributes"):
        check_listed_attributes(["plan", name])
