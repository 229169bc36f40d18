import bz2

import numpy as np
import pytest
from scipy.stats import chi2_contingency

import wantads
from wantads import Page
from wantads.matching.paper import term_expansion
from wantads.tables.encyclopedias import read_articles


@pytest.mark.parametrize(
    ("name", "found"), [("wordnet", "couch"), ("encyclopedia", "seat"), ("cooccurrence", "cushion")]
)
def test_each_expansion_works_alone(write, name, found):
    matcher = wantads.Matcher(
        [{"id": word, "title": word} for word in ("couch", "seat", "cushion", "tea")]
    )
    sources = {
        "encyclopedia": write("articles.csv", "title,text\nSofa,A sofa is a long seat."),
        "corpus": write("posts.csv", "text\n" + "sofa cushion\n" * 6 + "green tea\n" * 20),
    }
    for expand, ids in (([name], [found]), ("none", [])):
        [matches] = matcher.match(
            Page("I am looking for a sofa."), method="bcca", expand=expand, **sources
        )
        assert [(ad.id, ad.target) for ad in matches.ads] == [(key, "sofa") for key in ids]


def test_a_wikipedia_dump_with_markup_and_redirects(write):
    text = "{{Infobox|a={{b}}}}A '''tent''' is a [[Shelter (x)|shelter]]."
    text += "[[File:a.png|A [[yak]]]]\n==History==\nRomans."
    dump = (
        f'<mediawiki xmlns="x"><page><title>Tent</title><ns>0</ns>'
        f"<revision><text>{text}</text></revision></page>"
        '<page><title>Bivvy</title><ns>0</ns><redirect title="Tent"/></page>'
        "<page><title>Chat</title><ns>1</ns>"
        "<revision><text>Some talk.</text></revision></page></mediawiki>"
    )
    found = term_expansion.leading_terms(
        read_articles(write("dump.xml.bz2", bz2.compress(dump.encode())))
    )
    assert [found.related_to(p) for p in ("cheap tents", "bivvy", "chat")] == [
        ["shelter"],
        ["shelter"],
        [],
    ]


@pytest.mark.parametrize("table", [[[30, 5], [70, 195]], [[2, 9], [98, 191]]])
def test_the_log_likelihood_ratio_equals_scipys(table):
    (a, b), (c, d) = table
    ratio = term_expansion.log_likelihood_ratio(*np.array([a, a + b, a + c]), a + b + c + d)
    assert ratio == pytest.approx(chi2_contingency(table, False, "log-likelihood")[0])
