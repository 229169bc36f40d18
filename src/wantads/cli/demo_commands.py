"""`demo` and `password`."""

import secrets
import sys
from getpass import getpass
from pathlib import Path
from typing import Annotated

from typer import Option

from wantads.cli import shared_options
from wantads.cli.output import print_json, say, say_wrapped, show, warn
from wantads.cli.site_commands import open_site
from wantads.core.errors import InputError

_SHOWN = ("first-night-out", "done-with-the-gym", "a-hard-week")


def demo(
    site: Annotated[Path, Option(metavar="DIR", help="Where to build it.")] = Path("wantads-demo"),
    no_serve: Annotated[bool, Option("--no-serve", help="Only build and print.")] = False,
    host: shared_options.Host = "127.0.0.1",
    port: Annotated[int | None, Option(help="By default the first free one from 8000.")] = None,
    encoder: shared_options.Encoder = None,
    as_json: shared_options.Json = False,
) -> None:
    """Build a small sample community, and serve its blog with real ads beside the console.

    Example: wantads demo
    """
    from wantads.serving.server_process import free_port, serve, url_of
    from wantads.web.demo.sample_community import build

    port = port or (8000 if no_serve else free_port(host, 8000))
    url, opened = url_of(host, port), open_site(site, encoder)
    warn(f"Building a sample community in {site}. Its members and clicks are synthetic.")
    build(opened, url, train=no_serve)
    for post in _SHOWN:
        decision = opened.decide({"id": post}, count=2, explain=True)
        if as_json:
            print_json({"id": post} | decision.to_dict())
            continue
        say(f"\n{opened.get('posts', post)['title']}")
        for ad in decision.ads:
            say(f"  {ad.title}")
            say_wrapped(ad.explanation.reason if ad.explanation else "", 6)
        if decision.note:
            say_wrapped(decision.note, 2)
    if no_serve:
        return
    typed = secrets.token_urlsafe(9)
    opened.set_password(typed)

    def announce() -> None:
        text = (
            f"\nBlog:     {url}/demo/\nConsole:  {url}/console/\nPassword: {typed}\n\n"
            "Open a post, click its ad, and find the click in the console. Ctrl-C stops the demo."
        )
        show(
            {"blog": f"{url}/demo/", "console": f"{url}/console/", "password": typed}, text, as_json
        )
        sys.stdout.flush()

    serve(opened.storage, host, port, 1, on_start=announce, quiet=True)


def password(site: shared_options.SiteFolder = None, as_json: shared_options.Json = False) -> None:
    """Set the console's password. It is asked for, or read from standard input.

    Example: wantads password --site mysite
    """
    opened = open_site(site)
    opened.storage.require()
    typed = getpass("New password: ") if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")
    if sys.stdin.isatty() and typed != getpass("Again: "):
        raise InputError("The two differ. Nothing was changed.")
    opened.set_password(typed)
    show({"set": True}, "The password is set. The console is at /console/ on the server.", as_json)
