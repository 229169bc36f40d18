"""A live experiment: visitors are split among methods, and the arms' click rates compared."""

from collections.abc import Iterable, Iterator

from wantads.core.errors import InputError, NotFoundError
from wantads.core.times import format_time, now
from wantads.evaluation.live.lift import (
    FEWEST_VISITORS,
    WORTH_FINDING,
    Arm,
    click_rate,
    lift,
    views_needed,
)
from wantads.evaluation.report import Report, Row, Section
from wantads.python_api.operations import checked_id
from wantads.python_api.site import Site
from wantads.store.bulk_statements import Record, insert_rows
from wantads.store.database import record_change
from wantads.store.ledger_schema import arms
from wantads.store.site_schema import experiments

METHODS = ("best", "bcca", "pca", "random")


def methods_named(methods: str | Iterable[str]) -> list[str]:
    typed = ",".join([methods] if isinstance(methods, str) else methods).lower()
    names = typed.replace("default", "best").replace(",", " ").split()
    if unknown := [name for name in names if name not in METHODS]:
        raise InputError(f"There is no method {unknown[0]!r}. Choose from: {', '.join(METHODS)}.")
    return names


def listed_experiments(site: Site) -> list[Record]:
    """The latest first."""
    with site.storage.database.reading() as connection:
        return list(connection.execute(experiments.select().order_by(experiments.c.started.desc())))


class Experiment:
    """With no name, the site's latest."""

    def __init__(self, site: Site, name: str | None = None) -> None:
        self._site, self._name = site, name and checked_id(name)

    def start(self, methods: str | Iterable[str] = ("best", "pca")) -> None:
        """The first method is compared with each other. One named twice tests the test itself."""
        names = methods_named(methods)
        if not self._name or not 2 <= len(names) <= 6:
            raise InputError("An experiment needs a name, and two to six methods.")
        if {"bcca", "pca"} & set(names):
            # Their tables of related terms are slow to build, and no request should wait for that.
            self._site.match(method="pca")
        labels = [f"{name} {n + 1}" if name in names[:n] else name for n, name in enumerate(names)]
        with self._site.storage.database.writing() as connection:
            for row in connection.execute(experiments.select()):
                if row.name == self._name or row.stopped is None:
                    remedy = "Choose another name." if row.name == self._name else "Stop it first."
                    raise InputError(f"There is an experiment {row.name!r} already. {remedy}")
            started = record_change(connection, "experiments")
            insert_rows(connection, experiments, [(self._name, ",".join(labels), started, None)])

    def stop(self) -> None:
        own = experiments.update().filter_by(name=self._row().name, stopped=None)
        with self._site.storage.database.writing() as connection:
            connection.execute(own.values(stopped=now()))
            record_change(connection, "experiments")

    def report(self) -> Report:
        row = self._row()
        with self._site.storage.ledger.reading() as connection:
            stored = connection.execute(arms.select().where(arms.c.experiment == row.name))
            counted = {each.method: Arm(*each[2:]) for each in stored}
        found = {name: counted.get(name, Arm()) for name in row.methods.split(",")}
        zone = self._site.settings.time_zone
        until = f"until {format_time(row.stopped, zone)}" if row.stopped else "and still running"
        note = (
            f"From {format_time(row.started, zone)} {until}. The lift is the first method's over "
            "this row's. Intervals are 95%, over visitors. Invalid events, floods among them, are "
            "left out. Decide beforehand when to stop: stopping at "
            "the first good sign finds lifts that aren't there."
        )
        rows = list(self._rows(found))
        return Report(
            row.name, list(_verdict(rows)), [Section(f"Experiment {row.name}", note, rows)]
        )

    def _rows(self, found: dict[str, Arm]) -> Iterator[Row]:
        first, others = next(iter(found.values())), len(found) - 1
        for place, (name, arm) in enumerate(found.items()):
            counts = {each: int(getattr(arm, each)) for each in ("visitors", "views", "clicks")}
            gain = lift(first, arm, others) if place else None
            is_open = place and (gain is None or gain.low <= 0 <= gain.high)
            more = (
                views_needed(first, arm, self._site.settings.click_prior, others)
                if is_open
                else None
            )
            yield {
                "method": name,
                **counts,
                "click_rate": click_rate(arm),
                "lift": gain,
                "views_needed": more,
            }

    def _row(self) -> Record:
        for row in listed_experiments(self._site):
            if self._name in (None, row.name):
                return row
        named = f" {self._name!r}" if self._name else ""
        raise NotFoundError(
            f"There is no experiment{named}. Start one with: wantads experiment start NAME"
        )


def _verdict(rows: list[Row]) -> Iterator[str]:
    first = rows[0]["method"]
    for row in rows[1:]:
        gain, more, other = row["lift"], row["views_needed"], row["method"]
        said = f"It is too early to compare {first} with {other}: too few visitors have clicked."
        if (fewest := min(row["visitors"], rows[0]["visitors"])) < FEWEST_VISITORS:
            said += f" Each arm needs {FEWEST_VISITORS} visitors or more, and one has {fewest}."
        if gain:
            interval = f"{gain.value:+.0%} (between {gain.low:+.0%} and {gain.high:+.0%})"
            said = f"{first} {gain.verb} {other}: the lift in click rate is {interval}."
        if more:
            said += (
                f" To find a lift of {WORTH_FINDING:.0%}, each arm needs about {more:,} more views."
            )
        yield said
