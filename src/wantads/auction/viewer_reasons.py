"""The answer to "Why this ad?". Anyone can ask, so it quotes no post and names no member."""

from enum import StrEnum, auto

from wantads.auction.ad_scoring import AdScorer
from wantads.auction.allocation import Slot
from wantads.recommending.rankers.score_blend import SIGNAL_NUMBERS


class ViewerReason(StrEnum):
    """The kinds of sentence that an answer is made of."""

    BOOKED = auto()
    RESERVED = auto()
    PICKED = auto()
    FILLER = auto()
    RANDOM = auto()
    PAGE = auto()
    AUTHOR = auto()
    INTERESTS = auto()
    CLICKS = auto()
    CIRCLE = auto()
    DETAILS = auto()
    LIKE_MEMBERS = auto()
    PROFILE = auto()
    OPT_OUT = auto()


SENTENCES = {
    ViewerReason.BOOKED: "The advertiser booked this space.",
    ViewerReason.RESERVED: "This site reserved this space for an unpaid ad.",
    ViewerReason.PICKED: "Picked by the author of this page.",
    ViewerReason.FILLER: "An unpaid ad that fills a free space. It was not chosen for you.",
    ViewerReason.RANDOM: "Drawn at random, as part of a test. It was not chosen for you.",
    ViewerReason.PAGE: "Chosen to suit this page.",
    ViewerReason.AUTHOR: (
        "Chosen from the interests or posts of this page's author, who can ask this site to turn "
        "that off."
    ),
    ViewerReason.INTERESTS: "Chosen from your interests or posts on this site.",
    ViewerReason.CLICKS: "Chosen mainly from the ads that you have clicked or picked.",
    ViewerReason.CIRCLE: (
        "Chosen mainly from the activity of members whom you visit or follow, or who visit or "
        "follow you."
    ),
    ViewerReason.DETAILS: (
        "Chosen mainly from the activity of members whose profiles have details like yours."
    ),
    ViewerReason.LIKE_MEMBERS: "Chosen mainly from the activity of members like you.",
    ViewerReason.PROFILE: "Chosen from your profile or activity on this site.",
    ViewerReason.OPT_OUT: (
        "To opt out, turn on Global Privacy Control in your browser, or ask this site to turn off "
        "personalized ads for you."
    ),
}
# CLICKS is only for the signals that are zero without a click. The paper's neighbours may come from
# attributes, interests or visits instead, and so may "cbf", which is left to PROFILE.
_SIGNALS_OF_REASON = {
    ViewerReason.INTERESTS: ("wishes",),
    ViewerReason.CLICKS: ("als", "ease", "similar members", "similar ads", "embedding"),
    ViewerReason.CIRCLE: ("sf", "friends"),
    ViewerReason.DETAILS: ("group",),
    ViewerReason.LIKE_MEMBERS: ("cf", "cbcf", "sfcf"),
}
_REASON_OF_SIGNAL = {
    SIGNAL_NUMBERS[name]: reason for reason, names in _SIGNALS_OF_REASON.items() for name in names
}


def explain_to_viewer(scorer: AdScorer, slot: Slot) -> str:
    """Return why the ad in `slot` is shown, in words."""
    return " ".join(SENTENCES[reason] for reason in viewer_reasons(scorer, slot))


def viewer_reasons(scorer: AdScorer, slot: Slot) -> list[ViewerReason]:
    """Return all that had a part in choosing the ad in `slot`, the decisive reason first."""
    if slot.ground == "random":
        return [ViewerReason.RANDOM]
    if slot.ground == "filler":
        return [ViewerReason.FILLER]
    reasons = []
    if slot.ground == "promised":
        reasons.append(ViewerReason.RESERVED if slot.campaign.is_house else ViewerReason.BOOKED)
    elif slot.ground == "picked":
        reasons.append(ViewerReason.PICKED)

    # A fit also decides among a sponsor's ads and among an author's picks, so it is always told.
    viewer, row = scorer.request.viewer, slot.creative.row
    personal = []
    if candidate := scorer.candidates.get(row):
        if candidate.level != "profile":
            reasons.append(ViewerReason.PAGE)
        elif viewer.is_author:
            personal.append(ViewerReason.INTERESTS)
        else:
            reasons.append(ViewerReason.AUTHOR)
    if fit := viewer.fits.get(row):
        personal.append(_REASON_OF_SIGNAL.get(fit.signal, ViewerReason.PROFILE))
    if personal:
        reasons += [*dict.fromkeys(personal), ViewerReason.OPT_OUT]
    return reasons
