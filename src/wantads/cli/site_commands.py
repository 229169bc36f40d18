"""`init`, `import`, `export`, `status`, `backup` and `move`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from wantads.cli import shared_options
from wantads.cli.output import print_json, say, say_table, show, warn
from wantads.tables.read_options import DecimalMark

if TYPE_CHECKING:
    from wantads.python_api.site import Site
    from wantads.sites.imports import Imported

TableName = Annotated[
    str, Argument(metavar="TABLE", help="ads, posts, members, clicks, visits or campaigns.")
]


def open_site(folder: Path | None, encoder: Path | None = None) -> "Site":
    from wantads.python_api.site import Site

    return Site(folder, encoder=encoder)


def init(
    site: shared_options.SiteFolder = None,
    time_zone: Annotated[str, Option(help="For imported times that name none.")] = "UTC",
    currency: Annotated[str, Option(help="Such as EUR.")] = "",
    allow_language: shared_options.Languages = None,
    database_url: Annotated[str, Option(metavar="URL", help="PostgreSQL in place of SQLite.")] = "",
    as_json: shared_options.Json = False,
) -> None:
    """Create a site with your settings. The first import would create one with the defaults.

    Example: wantads init --site mysite --time-zone Europe/Berlin --currency EUR
    """
    created = open_site(site)
    created.init(
        time_zone=time_zone,
        currency=currency,
        languages=allow_language or (),
        database_url=database_url,
    )
    text = f"Created {created.folder}. Next: wantads import ads FILE"
    show({"site": str(created.folder)}, text, as_json)


def import_(
    table: TableName,
    file: Annotated[Path, Argument(help="A table, a feed or an export; for posts also a folder.")],
    site: shared_options.SiteFolder = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show the columns and counts; change nothing.")
    ] = False,
    sync: Annotated[
        bool, Option("--sync", help="Retire the ads or posts that the file no longer has.")
    ] = False,
    rejects: Annotated[
        Path | None,
        Option(metavar="FILE", help="Import the good rows, and write the bad ones here."),
    ] = None,
    column: shared_options.Columns = None,
    date_order: shared_options.DateOrderOption = None,
    decimal: Annotated[
        DecimalMark | None, Option(help="The decimal mark, where 1.234 could be either.")
    ] = None,
    encoding: Annotated[
        str | None, Option(help="Of a CSV file that is misread, such as cp1252.")
    ] = None,
    base_url: Annotated[
        str | None,
        Option(metavar="URL", help="The shop's address, for a Shopify or WooCommerce export."),
    ] = None,
    campaign: Annotated[
        str | None, Option(metavar="ID", help="Put every ad of the file in this campaign.")
    ] = None,
    read_for: Annotated[
        float, Option(metavar="SECONDS", help="How long to spend reading new posts.")
    ] = 10,
    as_json: shared_options.Json = False,
) -> None:
    """Add or update a site's rows from a file, all or nothing.

    Example: wantads import ads products.xlsx --site mysite --dry-run
    """
    opened = open_site(site)
    is_new = not opened.exists and not dry_run
    result = opened.import_(
        table,
        file,
        dry_run=dry_run,
        sync=sync,
        rejects=rejects,
        columns=shared_options.column_names(column),
        date_order=date_order,
        decimal=decimal,
        encoding=encoding,
        base_url=base_url,
        campaign=campaign,
        read_for=read_for,
    )
    if as_json:
        print_json(result.to_dict())
    else:
        _show_import(result)
    for note in [*result.notes, *[f"Created a new site in {opened.folder}."] * is_new]:
        warn(note)


def _show_import(result: "Imported") -> None:
    if result.layout:
        say(f"Read as: {result.layout}")
    if result.dry_run:
        say_table([("column", "from"), *result.columns.items()])
    if ignored := result.ignored_columns if result.dry_run or not result.layout else []:
        say(f"Not used: {', '.join(ignored[:20])}{', ...' * (len(ignored) > 20)}")
    names = ["read", "added", "updated", "unchanged", "rejected"]
    names += [name for name in ("retired", "skipped") if getattr(result, name)]
    say_table([names, [f"{getattr(result, name):,}" for name in names]])
    for label, count in result.dangling.items():
        say(f"{count:,} {label}. They are kept, and count once the other table has them.")
    if result.unread_posts:
        say(f"{result.unread_posts:,} posts are stored but not read yet. To finish: wantads train")
    if result.dry_run:
        say("This was a dry run: nothing was changed.")


def export(
    table: Annotated[str, Argument(metavar="TABLE", help="As for import, or events.")],
    file: Annotated[
        Path,
        Argument(help="Ending in .csv, .tsv, .xlsx, .json, .jsonl or .parquet, and perhaps .gz."),
    ],
    site: shared_options.SiteFolder = None,
    from_: shared_options.FirstDay = None,
    to: shared_options.LastDay = None,
    as_json: shared_options.Json = False,
) -> None:
    """Write one of a site's tables, or its raw events, to a file.

    Example: wantads export ads ads.xlsx --site mysite
    """
    written = open_site(site).export(table, file, from_=from_, to=to)
    show({"written": written}, f"Wrote {written:,} rows to {file}.", as_json)


def status(site: shared_options.SiteFolder = None, as_json: shared_options.Json = False) -> None:
    """Show what a site holds, and what to do next.

    Example: wantads status --site mysite
    """
    found = open_site(site).status()
    if as_json:
        print_json(found.to_dict())
        return
    details = {
        "paused ads": found.paused_ads,
        "ads without a url": found.ads_without_url,
        "posts not read yet": found.unread_posts,
        "sensitive posts": found.sensitive_posts,
        **{
            f"posts in {code!r}, held back": n for code, n in found.posts_in_other_languages.items()
        },
        **found.dangling,
    }
    counts = found.rows | {name: count for name, count in details.items() if count}
    say_table([*((name, f"{count:,}") for name, count in counts.items()), ("model", found.model)])
    say("\nNext:" + "".join(f"\n  {step}" for step in found.next_steps) if found.next_steps else "")


def backup(
    folder: Annotated[Path, Argument(help="A new folder. To restore, use it as the site.")],
    site: shared_options.SiteFolder = None,
    as_json: shared_options.Json = False,
) -> None:
    """Copy a site consistently, even while it is in use.

    Example: wantads backup backups/monday --site mysite
    """
    copy = open_site(site).backup(folder)
    show({"backup": str(copy)}, f"Copied the site to {copy}.", as_json)


def move(
    url: Annotated[str | None, Argument(help="By default the settings' database_url.")] = None,
    site: shared_options.SiteFolder = None,
    as_json: shared_options.Json = False,
) -> None:
    """Copy a site into an empty PostgreSQL database, verify counts and spend, and switch to it.

    Example: wantads move postgresql://wantads@127.0.0.1/wantads --site mysite
    """
    moved = open_site(site).move(url)
    text = (
        f"Copied and verified {sum(moved.rows.values()):,} rows and a spend of {moved.spend}. "
        "The site now uses PostgreSQL. Delete the .db.moved files once you are content."
    )
    show(moved.to_dict(), text, as_json)
