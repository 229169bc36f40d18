import pytest

from tests.tables.helpers import pick, rows
from wantads import InputError
from wantads.tables.table_schemas import POSTS


def test_rss_in_a_legacy_encoding(write):
    feed = (
        '<?xml version="1.0" encoding="gb2312"?><rss><channel><item>'
        "<link>https://b.example/?a=1&b=2</link>"
        "<description>我想买一件外套</description><author>a@b.example (Lin)</author>"
        "</item></channel></rss>"
    )
    assert pick(rows(write("f.rss", feed, "gb2312"), POSTS), "id", "text", "author") == [
        ("https://b.example/?a=1&b=2", "我想买一件外套", "Lin")
    ]


def test_xml_expands_no_entity_and_a_cut_file_is_refused(write):
    secret = write("secret.txt", "secret")
    body = "<rss><channel><item><title>&x;</title></item>"
    with pytest.raises(InputError, match="declares XML entities"):
        rows(
            write(
                "a.xml",
                f'<!DOCTYPE rss [<!ENTITY x SYSTEM "{secret.as_uri()}">]>{body}</channel></rss>',
            ),
            POSTS,
        )
    outside = write("outside.dtd", '<!ENTITY x "secret">')
    found = rows(
        write("b.xml", f'<!DOCTYPE rss SYSTEM "{outside.as_uri()}">{body}</channel></rss>'), POSTS
    )
    assert pick(found, "text") == [("&x;",)]
    with pytest.raises(InputError, match="line 1: not valid XML"):
        rows(write("c.xml", body), POSTS)
