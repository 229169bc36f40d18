"""What keeps training linear in a large log. A smaller log is searched exactly."""

LARGE_LOG = 30_000  # members
MEMBERS_AN_AD = 200  # through whom an ad leads to neighbours
ADS_A_TERM = 100  # to which a term leads, those in which it weighs most
TERMS_A_MEMBER = 60  # by which CBF looks for ads
DENSE_ADS = 4096  # the most clicked, among which ALS and the embeddings look
FILLS = 20  # of CBCF and SFCF, for each member


def is_large(members: int) -> bool:
    return members > LARGE_LOG
