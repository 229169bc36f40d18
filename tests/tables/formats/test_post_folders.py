import pytest

from tests.tables.helpers import pick, rows
from wantads import InputError
from wantads.tables.table_schemas import POSTS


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
