"""A synthetic log with realistic skew and planted communities, over real ads."""

import numpy as np
import polars as pl

MEMBERS, CLICKS, VISITS = 1_000_000, 20_000_000, 10_000_000
_LOYALTY = 0.7


def write_tables(folder, data, share, communities=200):
    """A community keeps mostly to one stretch of the inventory, and to its own members' pages."""
    rng = np.random.default_rng(0)
    ads = pl.read_csv(data / "inventory/ads-138907.csv.gz", infer_schema=False)
    ads = ads.select("id", "title", "description", "url").gather_every(round(1 / share))
    members = int(MEMBERS * share)
    activity = np.minimum(rng.lognormal(0, 1.2, members), 100)

    def skewed(size, count):
        weights = 1 / (np.arange(size) + 3.0)
        return rng.choice(size, count, p=weights / weights.sum())

    def events(count, targets):
        """Twice as many are drawn, since a pair counts once."""
        users = rng.choice(members, 2 * count, p=activity / activity.sum())
        stretch = targets // communities
        near = users * communities // members * stretch + skewed(stretch, len(users))
        anywhere = rng.permutation(targets)[skewed(targets, len(users))]
        chosen = np.where(rng.random(len(users)) < _LOYALTY, near, anywhere)
        pairs = pl.DataFrame({"user": users, "target": chosen}).unique(maintain_order=True)
        return pairs.head(count).with_columns(user=pl.format("u{}", "user"))

    clicks = events(int(CLICKS * share), len(ads))
    visits = events(int(VISITS * share), members)
    tables = {
        "campaigns": pl.DataFrame({"id": ["c"], "pricing": ["cpm"], "price": [2]}),
        "ads": ads.with_columns(campaign=pl.lit("c")),
        "members": pl.select(
            id=pl.format("u{}", pl.int_range(members)),
            city=pl.format("city {}", pl.int_range(members) * 20 // members),
        ),
        "clicks": clicks.select(
            "user",
            ad=ads["id"].gather(clicks["target"]),
            time=1_740_000_000 + rng.integers(0, 180 * 86_400, len(clicks)),
        ),
        "visits": visits.select("user", visited=pl.format("u{}", "target")),
    }
    folder.mkdir(parents=True)
    for name, rows in tables.items():
        rows.write_csv(folder / f"{name}.csv")
    return list(tables)
