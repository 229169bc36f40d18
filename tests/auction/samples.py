from wantads.auction.billing import LinkPayload
from wantads.auction.campaigns import Campaign
from wantads.core.times import DAY, HOUR, day_named

MONDAY = day_named("2026-03-02", "UTC")
NOON = MONDAY.start + 12 * HOUR
CPC = Campaign("c", pricing="cpc", price=100)
PAYLOAD = LinkPayload(
    NOON + DAY, "a", "c", "cpc", 100, "p", "ann", "", 0, "best", "", 0, 0, 50, 0, True, False, ""
)
