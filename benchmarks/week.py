"""A simulated week of synthetic traffic: does spend follow the pace, and does training help?

The posts and ads are real. Each ad is given a hidden appeal, which only its clicks can reveal.
"""

import math
import tempfile
from pathlib import Path
from random import Random

import polars as pl

import wantads
from benchmarks.common import data_folder, posts_in
from wantads.core.times import DAY, day_named
from wantads.serving.ad_server import AdServer
from wantads.serving.decision_messages import DecisionRequest

ZONE, FIRST, LAST = "Europe/Berlin", "2026-03-25", "2026-03-31"  # the clocks change on the 29th
REQUESTS_A_DAY, STEP = 40_000, DAY // 1440
PACED = {
    "cpm": {"pricing": "cpm", "price": 100, "budget": 700},
    "cpc": {"pricing": "cpc", "price": 3, "budget": 600},
    "daily": {"pricing": "cpm", "price": 100, "daily_budget": 50},
}
BUDGETS = {"cpm": 700, "cpc": 600, "daily": 350}


def build(folder, data):
    site = wantads.Site(folder)
    site.init(time_zone=ZONE)
    campaigns = [{"id": name, "start": FIRST, "end": LAST} | terms for name, terms in PACED.items()]
    site.import_("campaigns", [*campaigns, {"id": "open", "pricing": "cpc", "price": "0.10"}])
    ads = pl.read_csv(data / "pages/ads.csv", infer_schema=False)
    names = [[*PACED, "open", "open", "open"][row % 6] for row in range(len(ads))]
    site.import_("ads", ads.with_columns(campaign=pl.Series(names)))
    site.import_("posts", posts_in(data, "intention"), read_for=0)
    site.train()
    return site


def traffic(ad_server, pages, count, rng):
    hits = []
    for _ in range(count):
        asked = DecisionRequest(
            page=rng.choice(pages), visitor={"id": rng.getrandbits(30)}, count=2
        )
        for place, ad in enumerate(ad_server.decide(asked, "").ads):
            view = ad_server.hit(ad.view_url.rpartition("/")[2], "view", None, "")
            appeal = Random(ad.id).lognormvariate(0, 0.7)
            chance = 0.012 * appeal * (0.5 + view.payload.page_fit / 100) * 0.6**place
            hits += [view, view._replace(kind="click")][: 1 + (rng.random() < chance)]
    if hits:
        ad_server.event_writer.record(hits)


def week(site, pages, retrain):
    """The largest gap between each campaign's spend and an even pace, as a share of its budget."""
    start, end = day_named(FIRST, ZONE).start, day_named(LAST, ZONE).end
    time, rng, gaps = start, Random(0), dict.fromkeys(PACED, 0.0)
    ad_server = AdServer(site.storage, clock=lambda: time, seed=0)
    for time in range(start, end, STEP):
        if retrain and time > start and (time - start) % DAY == 0:
            site.train()
        ad_server.refresh()
        for name, delivery in ad_server.snapshots.snapshot.market.deliveries.items():
            if name in PACED:
                gap = abs(delivery.spend / 1e6 / BUDGETS[name] - (time - start) / (end - start))
                gaps[name] = max(gaps[name], gap)
        busy = 1 - 0.8 * math.cos(2 * math.pi * ((time - start) / DAY - 1 / 6))  # least at 4:00
        traffic(ad_server, pages, round(busy * REQUESTS_A_DAY * STEP / DAY), rng)
    return gaps


def main():
    data = data_folder(__doc__)
    pages = [{"id": post["id"]} for post in posts_in(data, "intention")]
    with tempfile.TemporaryDirectory() as scratch:
        first = build(Path(scratch, "site"), data)
        for site, retrain in (
            (wantads.Site(first.backup(Path(scratch, "copy"))), False),
            (first, True),
        ):
            gaps = week(site, pages, retrain)
            print("\nTrained every night" if retrain else "Never trained again")
            print("  click rate by day:", *(f"{row.click_rate:.2%}" for row in site.report("day")))
            for row in site.report():
                if (name := row.group["campaign"]) in PACED:
                    spent = float(row.spend) / BUDGETS[name]
                    print(f"  {name}: spent {spent:.1%}, at most {gaps[name]:.1%} off an even pace")


if __name__ == "__main__":
    main()
