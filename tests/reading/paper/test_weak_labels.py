from wantads.reading.paper import weak_labels
from wantads.reading.paper.weak_labels import LabelledSentence, Review


def test_requests_need_a_verb_other_than_to_be_and_three_words():
    posts = ["Red vintage teapot. It is blue. Need one. I need a teapot.", "I need a teapot."]
    assert weak_labels.intention_sentences(posts, ["Tea is a drink."]) == [
        LabelledSentence("I need a teapot.", True),
        LabelledSentence("Tea is a drink.", False),
    ]


def test_a_review_sentence_takes_the_label_of_the_modifiers_it_shares():
    body = (
        "Photos are sharp. It starts slowly. It has a lens. Sharp but heavy. I like the sharp lens."
    )
    reviews = [Review("sharp lens", "heavy, focuses slowly", body)]

    def labels(reviews, **options):
        return [
            sentence.sentiment for sentence in weak_labels.sentiment_sentences(reviews, **options)
        ]

    assert labels(reviews) == ["positive", "negative", "neutral", "positive"]
    assert labels(reviews, whole_phrases=True) == [
        "neutral",
        "neutral",
        "neutral",
        "negative",
        "positive",
    ]
    assert labels([Review("", "noisy fan", "")] * 5 + [Review("", "", "So noisy.")]) == ["negative"]
