import json

from wantads.core.remedies import Message, Remedy
from wantads.web.replies import json_reply, page_reply

NOTE = Message("<Odd> amount.", Remedy.CHOOSE_DECIMAL_MARK)


def test_a_message_is_worded_in_json_and_on_a_page():
    assert json.loads(json_reply({"notes": [NOTE]}).body) == {
        "notes": ["<Odd> amount. Write it like 1200.50."]
    }
    assert b"&lt;Odd&gt; amount. Write it like 1200.50." in page_reply("problem", problem=NOTE).body
