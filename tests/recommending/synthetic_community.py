"""A small synthetic community, with three topics and their fans."""

import random

TOPICS = {
    "camp": "tent|sleeping bag|camping stove|hiking boots|rucksack|head torch|trail map|camp chair",
    "music": "guitar|drum kit|piano lessons|violin|amplifier|sheet music|microphone|ukulele",
    "cook": "frying pan|chef's knife|cookbook|spice rack|baking tin|olive oil|blender|wok",
}
ADS = [
    {"id": f"{topic}{n}", "title": title}
    for topic, titles in TOPICS.items()
    for n, title in enumerate(titles.split("|"))
]
FANS = {f"{topic}-fan-{n}": topic for topic in TOPICS for n in range(30)}
_draw = random.Random(0)
CLICKS = [
    {"user": user, "ad": f"{topic}{n}"}
    for user, topic in FANS.items()
    for n in _draw.sample(range(8), 4)
]
VISITS = [
    {"user": user, "visited": f"{topic}-fan-{n}"}
    for user, topic in FANS.items()
    for n in _draw.sample(range(30), 4)
]
MEMBERS = [
    {"id": user, "city": f"{topic}ville", "age": _draw.randint(30, 34)}
    for user, topic in FANS.items()
]


def ids(source, user, top=2, **options):
    return [ad.id for ad in source.recommend(user, top=top, **options)[0].ads]


def topics(source, user, **options):
    return {key.rstrip("0123456789") for key in ids(source, user, **options)}


def filled(site):
    for table, rows in (("ads", ADS), ("members", MEMBERS), ("visits", VISITS), ("clicks", CLICKS)):
        site.import_(table, rows)
    site.train()
    return site
