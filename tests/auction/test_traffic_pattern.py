from datetime import date, timedelta

import pytest

from tests.auction.samples import MONDAY
from wantads.auction.traffic_pattern import TrafficPattern
from wantads.core.times import DAY, HOUR, day_named

WEEK = MONDAY.start, MONDAY.start + 7 * DAY


def office_hours(zone):
    days = [date(2026, 3, 2) - timedelta(age) for age in range(1, 22)]
    slots = {(str(day), hour): 10 for day in days if day.weekday() < 5 for hour in range(9, 17)}
    return TrafficPattern.learn(slots, day_named("2026-03-02", zone), zone)


def test_a_weeks_delivery_follows_the_sites_days_and_hours():
    passed = [
        office_hours("UTC").share_passed(*WEEK, MONDAY.start + h * HOUR) for h in (9, 13, 113)
    ]
    assert passed == pytest.approx([0, 0.1, 1])


def test_hours_are_those_of_the_sites_zone():
    day = day_named("2026-03-03", "Asia/Tokyo")
    passed = office_hours("Asia/Tokyo").share_passed(day.start, day.end, day.start + 11 * HOUR)
    assert passed == pytest.approx(0.25)


def test_a_flight_in_hours_without_traffic_goes_by_the_clock():
    start = MONDAY.start + 5 * DAY
    assert office_hours("UTC").share_passed(start, start + DAY, start + 6 * HOUR) == 0.25


def test_a_new_site_leaves_nothing_for_the_last_evening_or_weekend():
    assert TrafficPattern().share_passed(*WEEK, MONDAY.start + 4 * DAY + 18 * HOUR) == 1
    assert TrafficPattern().share_passed(*WEEK, MONDAY.start + DAY) == pytest.approx(0.2)
