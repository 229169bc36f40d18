import wantads
from tests.reading.paper.example_sentences import SENTENCES


def test_evaluate_reading(tmp_path):
    report = wantads.evaluate_reading(SENTENCES, train=SENTENCES[:16], features=3)
    f = {(row["method"], row["class"]): row["f"] for row in report.rows}
    assert (
        f["chi-square, your training set", "intentional"]
        == f["unigram, cross-validated", "positive"]
        == 1
    )
    assert {("neural reader", "subjective"), ("shipped SVMs", "negative")} <= set(f)
    report.to_html(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text(encoding="utf-8").count("<svg") == 2
