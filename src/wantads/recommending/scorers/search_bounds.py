"""The bounds that keep training linear in a large log. A smaller log is searched exactly."""

LARGE_LOG = 30_000  # members
MEMBERS_AN_AD = 200  # an ad leads to this many of those who clicked it, as possible neighbours
ADS_A_TERM = 100  # a term leads to this many ads, those in which it weighs most
TERMS_A_MEMBER = 60  # CBF looks for ads by this many of a profile's terms
DENSE_ADS = 4096  # ALS and the embeddings look only among this many of the most clicked ads
FILLS = 20  # in CBCF and SFCF, each member keeps this many fills


def is_large(members: int) -> bool:
    """Return whether a log with this many `members` has its searches bounded."""
    return members > LARGE_LOG
