"""A scorer for `wantads evaluate clicks --scorer examples/scorer.py:most_clicked`."""

from collections import Counter


def most_clicked(clicks):
    """`clicks` is a Polars frame of what may be seen, with the columns user, ad and time."""
    counts = Counter(clicks["ad"])
    return lambda users, ads: [[counts[ad] for ad in ads] for _ in users]
