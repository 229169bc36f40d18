"""Small files in the layouts of ad platforms, shops and blogs."""

import pytest

from tests.tables.test_table_reader import rows
from wantads import InputError
from wantads.tables.table_schemas import CLICKS, MEMBERS, POSTS


def pick(found, *names):
    return [tuple(row.get(name) for name in names) for row in found]


def test_google_ads_report(write):
    content = (
        'Ad report\n"May 1, 2026 - May 31, 2026"\n'
        "Ad status\tHeadline 1\tHeadline 2\tHeadline 3\tHeadline 4\t"
        "Description 1\tFinal URL\tStatus\n"
        "Enabled\t{KeyWord:Tents}\t --\tDry\tLight\tPitch fast.\thttps://a.example\tEligible\n"
        "Paused\tStoves\t --\t --\t --\t --\thttps://b.example\tPaused\n"
        "Total: Account\t --\t --\t --\t --\t --\t --\t --\n"
    )
    assert pick(rows(write("r.csv", content, "utf-16")), "title", "description", "status") == [
        ("Tents | Dry | Light", "Pitch fast.", "active"),
        ("Stoves", None, "paused"),
    ]


def test_google_ads_editor_file_gives_ads_their_groups_keywords(write):
    content = (
        "Campaign,Ad Group,Keyword,Criterion Type,Headline 1,Final URL\n"
        "May,,free,Campaign Negative Broad,,\nMay,Tents,[dome tent],Exact,,\n"
        "May,Tents,,,Tents,https://a.example\nMay,Tea,,,Tea,https://b.example\n"
    )
    assert pick(
        rows(write("e.csv", content)), "title", "keywords", "negative_keywords", "campaign"
    ) == [
        ("Tents", "dome tent", "free", "May"),
        ("Tea", None, "free", "May"),
    ]


def test_microsoft_bulk_file(write):
    content = (
        "Type,Status,Id,Parent Id,Campaign,Ad Group,Name,Headline,Description,Keyword,Final Url\n"
        "Format Version,,,,,,6.0,,,,\nKeyword,Active,4,2,May,G,,,,tent,\n"
        'Responsive Search Ad,Paused,9,2,May,G,,"[{""text"":""A""},{""text"":""B""}]",'
        '"[{""text"":""Dry.""}]",,https://a.example\n'
    )
    assert pick(
        rows(write("b.csv", content)), "id", "title", "description", "keywords", "status"
    ) == [("9", "A | B", "Dry.", "tent", "paused")]


def test_shopify_gives_one_ad_a_product(write):
    content = (
        "Handle,Title,Body (HTML),Published,Variant Price\n"
        "tent,Tent,<p>Dry &amp; <b>light</b></p><p>Green</p>,TRUE,5\ntent,,,,6\nmug,Mug,,FALSE,1\n"
    )
    assert pick(
        rows(write("s.csv", content), base_url="https://s.example/"), "description", "url", "status"
    ) == [
        ("Dry & light Green", "https://s.example/products/tent", "active"),
        (None, "https://s.example/products/mug", "paused"),
    ]


def test_woocommerce(write):
    content = (
        "ID,Type,Name,Published,Regular price,Short description,Images\n"
        '1,variable,Tent,1,,Dry.\\nLight.,"https://s.example/1.png, https://s.example/2.png"\n'
        "2,variation,Tent - Green,1,5,,\n3,simple,Mug,-1,1,,\n"
    )
    assert pick(rows(write("w.csv", content)), "id", "description", "image", "status") == [
        ("1", "Dry. Light.", "https://s.example/1.png", "active"),
        ("3", None, None, "paused"),
    ]


def test_merchant_feed_as_xml_and_tsv(write):
    names = ["id", "item_group_id", "title", "link", "availability"]
    items = [
        ["1", "t", "Tent S", "https://s.example/s", "out_of_stock"],
        ["2", "t", "Tent M", "https://s.example/m", "in_stock"],
        ["3", "", "Mug", "https://s.example/mug", "out of stock"],
    ]
    xml = "".join(
        f"<item>{''.join(f'<g:{n}>{v}</g:{n}>' for n, v in zip(names, item, strict=True))}</item>"
        for item in items
    )
    for path in (
        write(
            "f.xml", f'<rss xmlns:g="http://base.google.com/ns/1.0"><channel>{xml}</channel></rss>'
        ),
        write("f.tsv", "\n".join(map("\t".join, [names, *items]))),
    ):
        assert pick(rows(path), "id", "title", "status") == [
            ("t", "Tent M", "active"),
            ("3", "Mug", "paused"),
        ]


def test_wordpress_gives_only_published_posts(write):
    def item(number, kind="post", status="publish", password=""):
        return (
            f"<item><title>T{number}</title><guid>same</guid><link>https://b.example/{number}</link>"
            "<dc:creator>ann</dc:creator><excerpt:encoded>Short</excerpt:encoded>"
            "<content:encoded><![CDATA[<p>A & B\x0b</p>]]></content:encoded>"
            f"<wp:post_id>{number}</wp:post_id><wp:post_type>{kind}</wp:post_type>"
            f"<wp:status>{status}</wp:status><wp:post_password>{password}</wp:post_password>"
            "<wp:post_date_gmt>1970-01-01 00:00:01</wp:post_date_gmt><category>Tea&nbsp;</category>"
            "<wp:comment><wp:comment_content>Mine</wp:comment_content></wp:comment></item>"
        )

    items = [
        item(1),
        item(2, "page"),
        item(3, status="draft"),
        item(4, status="private"),
        item(5, password="x"),
    ]
    export = (
        '\n<?xml version="1.0"?><rss xmlns:wp="http://wordpress.org/export/1.2/" xmlns:dc="dc" '
        'xmlns:content="content" xmlns:excerpt="http://wordpress.org/export/1.2/excerpt/">'
        f"<channel><link>https://b.example</link>{''.join(items)}</channel></rss>"
    )
    assert pick(rows(write("w.xml", export), POSTS, time_zone="Asia/Tokyo"), *POSTS.names) == [
        ("https://b.example/?p=1", "T1", "<p>A & B</p>", "ann", "https://b.example/1", 10**6, "Tea")
    ]


@pytest.mark.parametrize(
    "marks",
    [
        [
            f'<category scheme="http://schemas.google.com/g/2005#kind" term="k#{kind}"/>{more}'
            for kind, more in (
                ("post", ""),
                ("comment", ""),
                ("post", "<b:control><b:draft>yes</b:draft></b:control>"),
            )
        ],
        [
            f"<b:type>{kind}</b:type><b:status>{status}</b:status>"
            for kind, status in (("POST", "LIVE"), ("COMMENT", "LIVE"), ("POST", "DRAFT"))
        ],
    ],
)
def test_blogger_gives_only_published_posts(write, marks):
    entries = "".join(
        f"<entry><id>{n}</id>{mark}<content>Hi</content></entry>" for n, mark in enumerate(marks)
    )
    feed = f'<feed xmlns="a" xmlns:b="b"><author><name>Bo</name></author>{entries}</feed>'
    assert pick(rows(write("b.atom", feed), POSTS), "id", "text", "author") == [("0", "Hi", "Bo")]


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


def test_a_folder_of_posts(write):
    write(
        "blog/1970-01-02-tea.md",
        "---\nid: 007\ntitle: Tea\nauthor: ann\ntags: [a, b]\n---\nI *love* tea.",
    )
    write("blog/old/hugo.md", '+++\ntitle = "H"\ndate = 1970-01-01T01:00:00+01:00\n+++\nHello.')
    write("blog/draft.md", "---\ndraft: true\n---\nNot yet.")
    write("blog/_drafts/idea.md", "Not yet.")
    folder = write("blog/.hidden/note.md", "No.").parent.parent
    assert pick(rows(folder, POSTS), "id", "text", "author", "tags", "time") == [
        ("007", "I love tea.", "ann", "a, b", 86_400_000_000),
        ("old/hugo", "Hello.", None, None, 0),
    ]
    write("blog/bad.md", "---\ntitle: [\n---\nHi")
    with pytest.raises(InputError, match=r"file bad\.md .*front matter is not valid"):
        rows(folder, POSTS)


def test_a_log_of_views_gives_only_its_clicks(write):
    found = rows(write("log.csv", "user_id,item_id,click\nu,a,0\nu,b,1\n"), CLICKS)
    assert found == [{"user": "u", "ad": "b"}]


@pytest.mark.parametrize("column", [{"clicks": 0}, {"Event": "ad_impression"}])
def test_a_view_is_no_click(column):
    assert rows([{"user": "u", "ad": "a"} | column], CLICKS) == []


@pytest.mark.parametrize(
    "column", [{"visibility": "Private"}, {"post_password": "x"}, {"status": "draft"}]
)
def test_a_hidden_post_in_a_table_is_left_out(column):
    assert pick(rows([{"text": "Hidden"} | column, {"text": "Shown"}], POSTS), "text") == [
        ("Shown",)
    ]


def test_an_opt_out_column_is_the_opposite_of_personalize():
    found = rows([{"id": "a", "Opt out": "Yes"}, {"id": "b", "Opt out": 0}, {"id": "c"}], MEMBERS)
    assert pick(found, "personalize") == [(False,), (True,), (None,)]
