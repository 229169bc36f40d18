"""A small synthetic log with planted communities."""

import numpy as np
import polars as pl

from wantads.core.times import DAY, day_named

START = day_named("2025-01-01", "UTC").start
TOPICS = ["露营 帐篷 睡袋", "钢琴 课程 音乐", "面包 烘焙 面粉"]


def write_log(folder, dated=True, size=36):
    rng = np.random.default_rng(0)
    folder.mkdir(exist_ok=True)
    ads = [{"id": f"a{n}", "title": f"{TOPICS[n % 3]} {n}"} for n in range(45)]
    clicks = [
        {
            "user": f"u{user}",
            "ad": f"a{ad}",
            "time": (START + (7 * ad + int(rng.integers(40))) * DAY) // 10**6,
        }
        for user in range(size)
        for ad in range(45)
        if rng.random() < (0.7 if ad % 3 == user % 3 else 0.04)
    ]
    visits = [
        {"user": f"u{user}", "visited": f"u{(user + step) % size}"}
        for user in range(size)
        for step in (3, 6)
    ]
    for name, rows in {"ads": ads, "clicks": clicks, "visits": visits}.items():
        pl.DataFrame(rows).drop([] if dated else ["time"], strict=False).write_csv(
            folder / f"{name}.csv"
        )
    return folder


def by_community(clicks):
    assert clicks.columns == ["user", "ad", "time"]
    return lambda users, ads: [[int(u[1:]) % 3 == int(a[1:]) % 3 for a in ads] for u in users]


def rows_of(report, table):
    return [row for row in report.rows if row["table"].startswith(table)]
