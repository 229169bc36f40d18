"""The one table reader: any source in, typed rows and named problems out."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl
from xxhash import xxh3_64_hexdigest

from wantads.core.errors import InputError
from wantads.tables import amounts
from wantads.tables.cell_values import Context, parse, without_placeholders
from wantads.tables.column_mapping import Mapped, map_columns, name_counter
from wantads.tables.dates import AmbiguousOrderError
from wantads.tables.grid import LINE, PROBLEM, Grid
from wantads.tables.read_options import ReadOptions
from wantads.tables.table_schemas import Column, Schema
from wantads.tables.table_sources import Source, grid_of

PROBLEMS_SHOWN = 20


@dataclass(frozen=True)
class Table:
    grid: Grid
    mapped: Mapped
    rows: pl.DataFrame  # the good rows, typed, with only the columns that the source has
    problems: pl.DataFrame  # LINE, column, cause

    @property
    def read(self) -> int:
        return len(self.mapped.cells)

    @property
    def rejected(self) -> int:
        return self.problems[LINE].n_unique()

    def describe_problems(self) -> str:
        shown = [
            f"  {self.grid.place(line)}{f', column {column}:' if column else ''} {cause}"
            for line, column, cause in self.problems.head(PROBLEMS_SHOWN).rows()
        ]
        more = len(self.problems) - len(shown)
        count = f"{self.rejected:,} bad row{'s' * (self.rejected != 1)}"
        return "\n".join(
            [f"{self.grid.name} has {count}:", *shown, *[f"  and {more:,} more"] * (more > 0)]
        )

    def require_clean(self, remedy: str = "Mend them and try again.") -> pl.DataFrame:
        if self.rejected:
            raise InputError(f"{self.describe_problems()}\n{remedy}")
        return self.rows


def read_table(source: Source, schema: Schema, options: ReadOptions | None = None) -> Table:
    options = options or ReadOptions()
    return table_of(
        grid_of(source, schema.name, name_counter(schema, options), options.encoding),
        schema,
        options,
    )


def clean_rows(source: Source, schema: Schema) -> pl.DataFrame:
    return read_table(source, schema).require_clean().drop(LINE)


def table_of(grid: Grid, schema: Schema, options: ReadOptions) -> Table:
    mapped = map_columns(grid, schema, options)
    cells, columns = mapped.cells, [c for c in schema.columns if c.name in mapped.cells]
    context = _context(grid, cells, columns, options)
    problems = [_problems(cells[LINE], cells[PROBLEM], None)]
    rows = cells.drop(PROBLEM)
    for column in columns:
        values, causes = _checked(grid, cells, column, context)
        rows = rows.with_columns(values.alias(column.name))
        origin = mapped.origins.get(column.name, column.name)
        problems.append(_problems(cells[LINE], causes, origin))
    if {"start", "end"} <= set(rows.columns):
        backwards = pl.when(pl.col("end") <= pl.col("start")).then(pl.lit("is before the start"))
        problems.append(
            _problems(cells[LINE], rows.select(backwards).to_series(), mapped.origins["end"])
        )
    if schema.id_from:
        rows = with_ids(rows, schema)
    found = pl.concat(problems)
    # A row that couldn't be split into cells has just the one problem.
    found = found.filter(
        pl.col("column").is_null() | ~pl.col(LINE).is_in(problems[0][LINE].implode())
    )
    if len(found):
        rows = rows.join(found, on=LINE, how="anti", maintain_order="left")
    if "id" in rows:
        rows, conflicts = _one_per_id(rows, grid, mapped.origins.get("id", "id"))
        found = pl.concat([found, conflicts])
    return Table(grid, mapped, rows, found.sort(LINE, maintain_order=True))


def with_ids(rows: pl.DataFrame, schema: Schema) -> pl.DataFrame:
    """Derive missing ids from content, so that reading a file again gives the same ids."""
    ids = rows["id"] if "id" in rows else pl.repeat(None, len(rows), dtype=pl.String, eager=True)
    if ids.has_nulls():
        parts = [
            pl.col(name).fill_null("") if name in rows else pl.lit("") for name in schema.id_from
        ]
        content = pl.concat_str(parts, separator="\x1f")
        if schema.name == "posts" and "url" in rows:  # an edited post keeps its address
            content = pl.coalesce("url", content)
        hashes = [xxh3_64_hexdigest(text.encode()) for text in rows.select(content).to_series()]
        ids = ids.fill_null(f"{schema.name[0]}-" + pl.Series(hashes, dtype=pl.String))
    return rows.with_columns(ids.alias("id"))


def _context(
    grid: Grid, cells: pl.DataFrame, columns: list[Column], options: ReadOptions
) -> Context:
    typed: Iterable[str] = (
        cell
        for column in columns
        if column.kind in ("money", "share")
        for cell in cells[column.name].drop_nulls().unique()
    )
    decimal = options.decimal or amounts.decimal_mark_in(typed)
    return Context(options, decimal, grid.decimal_point, set(filter(None, [options.currency])))


def _checked(
    grid: Grid, rows: pl.DataFrame, column: Column, context: Context
) -> tuple[pl.Series, pl.Series]:
    """A column's values, and for each row the cause of its failure or null."""
    cells = without_placeholders(rows[column.name], column)
    try:
        values, why = parse(cells, column, context)
    except AmbiguousOrderError as error:
        row = error.args[0]
        raise InputError(
            f"{grid.name}, {grid.place(rows[LINE][row])}, column {column.name}: {cells[row]!r} "
            "could be day first or month first, and the column doesn't settle it. "
            "Set --date-order dmy or --date-order mdy."
        ) from None
    too_long = cells.str.len_chars() > column.longest
    empty = cells.is_null() & column.required
    failed = values.is_null() & cells.is_not_null()
    if not (too_long | empty | failed).any():
        return values, pl.Series(dtype=pl.String)
    causes = pl.select(
        pl.when(empty)
        .then(pl.lit("is empty"))
        .when(too_long)
        .then(pl.lit(f"is longer than {column.longest:,} characters"))
        .when(failed)
        .then(pl.format("'{}' {}", pl.lit(cells).str.head(60), pl.lit(why)))
    )
    return values, causes.to_series()


def _problems(lines: pl.Series, causes: pl.Series, column: str | None) -> pl.DataFrame:
    found = pl.DataFrame({LINE: lines.head(len(causes)), "cause": causes}).drop_nulls("cause")
    return found.select(LINE, pl.lit(column, pl.String).alias("column"), "cause")


def _one_per_id(rows: pl.DataFrame, grid: Grid, origin: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A repeated row counts once. Two different rows under one id can't both be right."""
    if rows["id"].n_unique() < len(rows):
        rows = rows.unique(pl.exclude(LINE), keep="first", maintain_order=True)
    first = pl.col("id").is_first_distinct()
    cause = f"'{{}}' is also on {grid.unit} {{}}, with other values"
    causes = rows.select(
        pl.when(~first).then(pl.format(cause, "id", pl.col(LINE).min().over("id")))
    )
    return rows.filter(first), _problems(rows[LINE], causes.to_series(), origin)
