"""The `demo` command."""

import secrets
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from wantads.cli.output import print_json, print_line, print_result, print_wrapped, warn
from wantads.cli.shared_options import Encoder, Host, Json, open_site

_POSTS_SHOWN = ("first-night-out", "done-with-the-gym", "a-hard-week")


def demo(
    site: Annotated[Path, Option(metavar="DIR", help="Where to build it.")] = Path("wantads-demo"),
    no_serve: Annotated[bool, Option("--no-serve", help="Only build and print.")] = False,
    host: Host = "127.0.0.1",
    port: Annotated[int | None, Option(help="By default the first free one from 8000.")] = None,
    encoder: Encoder = None,
    as_json: Json = False,
) -> None:
    """Build a small sample community, and serve its blog with real ads beside the console.

    Example: wantads demo
    """
    from wantads.serving.server_process import free_port, serve, url_of
    from wantads.web.demo.sample_community import build

    port = port or (8000 if no_serve else free_port(host, 8000))
    url = url_of(host, port)
    sample = open_site(site, encoder)
    warn(f"Building a sample community in {site}. Its members and clicks are synthetic.")
    build(sample, url, train=no_serve)
    for post in _POSTS_SHOWN:
        decision = sample.decide({"id": post}, count=2, explain=True)
        if as_json:
            print_json({"id": post} | decision.to_dict())
            continue
        print_line(f"\n{sample.get('posts', post)['title']}")
        for ad in decision.ads:
            print_line(ad.title, 2)
            print_wrapped(ad.explanation.reason if ad.explanation else "", 6)
        if decision.note:
            print_wrapped(decision.note, 2)
    if no_serve:
        return
    password = secrets.token_urlsafe(9)
    sample.set_password(password)

    def announce() -> None:
        details = {"blog": f"{url}/demo/", "console": f"{url}/console/", "password": password}
        text = (
            "\nBlog:     {blog}\nConsole:  {console}\nPassword: {password}\n\n"
            "Open a post, click its ad, and find the click in the console. Ctrl-C stops the demo."
        )
        print_result(details, text.format(**details), as_json)
        sys.stdout.flush()

    serve(sample.storage, host, port, workers=1, on_start=announce, quiet=True)
