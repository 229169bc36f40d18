from tests.recommending.random_logs import random_log
from wantads.core.times import DAY
from wantads.recommending.training_options import TrainOptions


def test_time_windows_are_nested():
    log, _, _ = random_log(4, 40, 20, dated=True)
    for window, days in (("long", 365.25), ("mid", 182.6), ("short", 152.2)):
        times = log.click_events.times
        kept = log.last_months(TrainOptions(window).months).click_events.times
        assert kept.tolist() == times[times >= times.max() - days * DAY].tolist()
