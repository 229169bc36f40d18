import json

from wantads.cli import output
from wantads.core.remedies import Message, Remedy

NOTE = Message("No model.", Remedy.TRAIN)
WORDED = "No model. Run: wantads train"


def test_a_message_is_worded_however_it_is_printed(capsys):
    output.print_json({"note": NOTE, "notes": [NOTE], "count": 1})
    assert json.loads(capsys.readouterr().out) == {"note": WORDED, "notes": [WORDED], "count": 1}
    output.print_line(NOTE)
    output.print_wrapped(NOTE)
    output.print_table([[NOTE]])
    output.warn(NOTE, prefix="Error: ")
    assert capsys.readouterr() == (f"{WORDED}\n" * 3, f"Error: {WORDED}\n")


def test_a_table_aligns_wide_characters_and_keeps_text_as_text(monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    monkeypatch.setenv("FORCE_COLOR", "1")
    long = "word " * 500 + "end"
    rows = [("帐篷", "[red]a[/red] :tent:"), (1, long), ("a\nb", "\x1b[2J"), ("", "")]
    assert output.table_lines(rows) == [
        "帐篷  [red]a[/red] :tent:",
        f"1     {long}",
        "a b   [2J",
        "",
    ]
    assert output.table_lines([]) == []
