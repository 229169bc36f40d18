from wantads.core.times import HOUR, day_at, day_named


def test_days_follow_daylight_saving():
    spring, autumn = (day_named(day, "Europe/Berlin") for day in ("2026-03-29", "2026-10-25"))
    assert [(day.end - day.start) / HOUR for day in (spring, autumn)] == [23, 25]
    assert day_at(autumn.end - 1, "Europe/Berlin") == autumn
    assert day_at(autumn.end, "Europe/Berlin").name == "2026-10-26"
