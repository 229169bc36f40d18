"""`serve`, `decide`, `key`, and the rules: `pick`, `block`, `override` and `image`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from wantads.cli import shared_options
from wantads.cli.output import print_json, say, say_table, say_wrapped, show
from wantads.cli.site_commands import open_site

if TYPE_CHECKING:
    from wantads.serving.decision_messages import Decision


def serve(
    site: shared_options.SiteFolder = None,
    host: shared_options.Host = "127.0.0.1",
    port: shared_options.Port = 8000,
    workers: Annotated[int | None, Option(help="By default one a core, up to 4.")] = None,
    access_log: Annotated[bool, Option("--access-log", help="Log every request.")] = False,
    encoder: shared_options.Encoder = None,
) -> None:
    """Serve decisions, the tag, the tracking links and the console.

    Example: wantads serve --site mysite --port 8000
    """
    open_site(site, encoder).serve(host=host, port=port, workers=workers, access_log=access_log)


def decide(
    page: Annotated[
        str | None, Argument(help="A post's id or url, a file, or - for standard input.")
    ] = None,
    site: shared_options.SiteFolder = None,
    viewer: Annotated[str | None, Option(metavar="ID", help="The signed-in member.")] = None,
    count: Annotated[int, Option(help="How many slots to fill.")] = 3,
    why_not: Annotated[str | None, Option(metavar="AD", help="Say why this ad didn't run.")] = None,
    gpc: Annotated[bool, Option("--gpc", help="As for a browser that sends Sec-GPC.")] = False,
    live: Annotated[bool, Option("--live", help="Make links that count; else a preview.")] = False,
    encoder: shared_options.Encoder = None,
    as_json: shared_options.Json = False,
) -> None:
    """Show the ads that the server would choose, and why.

    Example: wantads decide p7 --viewer ann --why-not tent --site mysite
    """
    decision = open_site(site, encoder).decide(
        _page_named(page) if page else None,
        viewer=viewer,
        visitor={"gpc": gpc},
        count=count,
        explain=True,
        why_not=why_not,
        preview=not live,
    )
    if as_json:
        print_json(decision.to_dict())
    else:
        _show_decision(decision, why_not)


def _page_named(name: str) -> Any:
    import os

    from wantads.tables.page_sources import checked_pages

    if name != "-" and not os.path.isfile(name):
        return {"id": name[:500], "url": name}
    found = next(checked_pages(name))
    return {"text": found.text, "title": found.title, "author": found.author}


def _show_decision(decision: "Decision", asked_about: str | None) -> None:
    for ad in decision.ads:
        say_table([(ad.id, ad.title[:70], f"({ad.advertiser})")])
        if found := ad.explanation:
            say_wrapped(found.reason, 4)
            worth = found.revenue_per_thousand
            say(f"    Click chance: {found.click_chance:.3%}. Revenue per 1,000 views: {worth}.")
        if not decision.preview:
            say(f"    view: {ad.view_url}\n    click: {ad.click_url}")
    for line in ("" if decision.ads else "No ad.", decision.note):
        if line:
            say_wrapped(line, 0)
    if decision.why_not:
        say_wrapped(f"{asked_about}: {decision.why_not}", 0)


def create_key(
    site: shared_options.SiteFolder = None,
    name: Annotated[str, Option(help="What it is for.")] = "",
    as_json: shared_options.Json = False,
) -> None:
    """Make an API key. It is shown once, and stored as a hash.

    Example: wantads key create --name backend --site mysite
    """
    key = open_site(site).create_key(name)
    show(key.to_dict(), str(key.key), as_json)


def list_keys(site: shared_options.SiteFolder = None, as_json: shared_options.Json = False) -> None:
    """Show the keys' ids and names.

    Example: wantads key list --site mysite
    """
    keys = open_site(site).list_keys()
    if as_json:
        for key in keys:
            print_json(key.to_dict())
    else:
        rows = ((k.id, k.name, k.created[:10], (k.revoked or "")[:10]) for k in keys)
        say_table([("id", "name", "created", "revoked"), *rows])


def revoke_key(
    key: Annotated[str, Argument(help="The key, or its id.")],
    site: shared_options.SiteFolder = None,
    as_json: shared_options.Json = False,
) -> None:
    """Stop a key from working.

    Example: wantads key revoke 3fa85f64 --site mysite
    """
    open_site(site).revoke_key(key)
    show({"revoked": True}, "Revoked.", as_json)


def token_secret(
    site: shared_options.SiteFolder = None, as_json: shared_options.Json = False
) -> None:
    """Show the secret with which your back end signs members' tokens for the tag.

    Example: wantads key secret --site mysite
    """
    secret = open_site(site).token_secret()
    show({"secret": secret}, secret, as_json)


def pick(
    author: str,
    ads: Annotated[list[str] | None, Argument(help="Up to three. None clears the picks.")] = None,
    site: shared_options.SiteFolder = None,
    as_json: shared_options.Json = False,
) -> None:
    """Set the ads that an author has picked for their own pages.

    Example: wantads pick ann tent stove --site mysite
    """
    picked = open_site(site).pick(author, ads or [])
    show(
        {"author": author, "ads": picked},
        f"{author} picks: {', '.join(picked) or 'nothing'}",
        as_json,
    )


def block(
    site: shared_options.SiteFolder = None,
    author: Annotated[str | None, Option(help="On this author's pages.")] = None,
    post: Annotated[str | None, Option(help="On this post.")] = None,
    ad: str | None = None,
    campaign: str | None = None,
    advertiser: str | None = None,
    category: str | None = None,
    remove: Annotated[bool, Option("--remove", help="Lift the block.")] = False,
    as_json: shared_options.Json = False,
) -> None:
    """Keep some ads, or all, off an author's pages, a post or the site. Alone, it lists the blocks.

    Example: wantads block --author ann --category Gambling --site mysite
    """
    opened = open_site(site)
    what = {"ad": ad, "campaign": campaign, "advertiser": advertiser, "category": category}
    if not remove and all(each is None for each in (author, post, *what.values())):
        blocks = opened.blocks()
    else:
        blocks = [opened.block(author=author, post=post, remove=remove, **what)]
    for each in blocks:
        show(each._asdict(), f"{'No longer blocked' if remove else 'Blocked'}: {each}", as_json)
    if not blocks and not as_json:
        say("Nothing is blocked.")


def override(
    post: str,
    verdict: Annotated[Literal["sensitive", "safe", "guard"], Argument(help="guard undoes it.")],
    site: shared_options.SiteFolder = None,
    as_json: shared_options.Json = False,
) -> None:
    """Overrule the guard on a post. The verdict outlasts later imports.

    Example: wantads override p7 sensitive --site mysite
    """
    open_site(site).override(post, None if verdict == "guard" else verdict == "sensitive")
    said = "is left to the guard" if verdict == "guard" else f"counts as {verdict}"
    show({"post": post, "verdict": verdict}, f"{post} {said}.", as_json)


def image(
    ad: str,
    file: Annotated[Path | None, Argument(help="PNG, JPEG, GIF or WebP. None removes it.")] = None,
    site: shared_options.SiteFolder = None,
    as_json: shared_options.Json = False,
) -> None:
    """Set the image that is shown with an ad.

    Example: wantads image tent tent.png --site mysite
    """
    name = open_site(site).image(ad, file)
    show({"ad": ad, "image": name}, f"{ad} has {'a new' if name else 'no'} image.", as_json)
