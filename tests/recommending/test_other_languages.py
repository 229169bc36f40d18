import wantads

ADS = [
    {"id": "car", "title": "Günstige Versicherung für Ihr Auto"},
    {"id": "coffee", "title": "Frisch geröstete Kaffeebohnen aus der eigenen Rösterei"},
    {"id": "books", "title": "Gebrauchte Bücher für die ganze Familie"},
]


def first_ad(interests, method):
    model = wantads.train(ads=ADS, members=[{"id": "ann", "interests": interests}])
    return model.recommend("ann", top=1, method=method)[0].ads[0].id


def test_content_filtering_knows_the_ads_inflections():
    assert first_ad("Buch", "cbf") == "books"


def test_wishes_are_matched_by_meaning():
    assert first_ad("Literatur, Bibliotheken", "best") == "books"
    assert first_ad("咖啡、拿铁", "best") == "coffee"
