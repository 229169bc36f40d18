"""The layouts of ad platforms, shops and blog exports, described as data.

Their columns are named as `plain_name` spells them, and patterns ignore letter case.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Patterns = Mapping[str, str]  # column -> regular expression for its whole cell


@dataclass(frozen=True)
class Fill:
    """One of our columns, from some of theirs: the first that is filled, or several joined."""

    names: str
    join: str = ""
    part: slice = field(default_factory=lambda: slice(None))  # of the pieces to join
    holds: Literal["text", "html", "ad text", "links", "opposite"] = "text"
    link: str = ""  # the path on the shop, from their columns, when none of `names` is filled


@dataclass(frozen=True)
class Gather:
    """One of our list columns, from other rows of the same campaign and ad group."""

    name: str
    rows: Patterns


@dataclass(frozen=True)
class Layout:
    name: str
    table: str
    signs: tuple[str, ...]  # any one of these sets of columns gives the layout away
    fills: Mapping[str, Fill] = field(default_factory=dict)
    gathers: Mapping[str, Gather] = field(default_factory=dict)
    keep: Patterns = field(default_factory=dict)  # a row must match all of these
    skip: Patterns = field(default_factory=dict)  # and none of these
    needs: str = ""  # our column without which a row is about something else
    one_per: str = ""  # their column that variants of one product share
    paused: Patterns = field(default_factory=dict)
    retired: Patterns = field(default_factory=dict)
    empty: str = ""  # how they write an empty cell


_HEADLINES = "headline " + " ".join(f"headline{n}" for n in range(1, 16))
_NO = "0|-1|false|no|falsch|faux"
_OPT_OUTS = "optout optedout adsoptout donottrack donotpersonalize donotsell"
_UNPUBLISHED = (
    "(auto-)?draft|private|pending|future|scheduled|trash(ed)?|deleted|hidden|unpublished"
)
_FEED = {
    "id": Fill("guid id link"),
    # A post that is only a picture still has its title to go by.
    "text": Fill("encoded content postcontent description summary title"),
    "url": Fill("link permalink url"),
    "author": Fill("creator author postauthor"),
    "time": Fill("published issued pubdate date created updated modified"),
}

LAYOUTS = (
    Layout(
        "Google Ads",
        "ads",
        signs=("headline1",),
        fills={
            "id": Fill("adid id"),
            "title": Fill(_HEADLINES, " | ", slice(3), "ad text"),
            "description": Fill(
                "description description1 descriptionline1 description2 descriptionline2 "
                "description3 description4",
                " ",
                holds="ad text",
            ),
            "url": Fill("finalurl finalurls destinationurl url link"),
            "keywords": Fill(_HEADLINES, ", ", slice(3, None), "ad text"),
            "campaign": Fill("campaign campaignid"),
        },
        gathers={
            "keywords": Gather("keyword", {"criteriontype": "broad|phrase|exact"}),
            "negative_keywords": Gather("keyword", {"criteriontype": ".*negative.*"}),
        },
        skip={"rowtype": "#.*", "adstatus": "total.*"},
        needs="title",
        paused=dict.fromkeys(("adstatus", "status", "campaignstatus", "adgroupstatus"), "paused"),
        retired={"adstatus": "removed", "status": "removed|disapproved", "action": "remove"},
        empty="--",
    ),
    Layout(
        "Microsoft Ads bulk file",
        "ads",
        signs=("type parentid adgroup",),
        fills={
            "id": Fill("id"),
            "title": Fill(
                "titlepart1 titlepart2 titlepart3 headline title", " | ", slice(3), "ad text"
            ),
            "description": Fill("text textpart2 description", " ", holds="ad text"),
            "url": Fill("finalurl destinationurl", holds="links"),
            "keywords": Fill("headline", ", ", slice(3, None), "ad text"),
            "campaign": Fill("campaign"),
            "category": Fill(""),
        },
        gathers={
            "keywords": Gather("keyword", {"type": "keyword"}),
            "negative_keywords": Gather(
                "keyword", {"type": "(ad group|campaign) negative keyword"}
            ),
        },
        keep={"type": "(expanded text|text|responsive search|responsive|app install) ad"},
        paused={"status": "paused|inactive"},
        retired={"status": "deleted"},
        empty="delete_value",
    ),
    Layout(
        "Shopify products",
        "ads",
        signs=("handle title bodyhtml", "handle title variantprice", "urlhandle title"),
        fills={
            "id": Fill("handle urlhandle"),
            "description": Fill("bodyhtml description seodescription", holds="html"),
            "url": Fill("url", link="/products/{id}"),
            "image": Fill("imagesrc productimageurl"),
            "category": Fill("type productcategory"),
        },
        one_per="handle urlhandle",
        paused={
            "published": _NO,
            "publishedononlinestore": _NO,
            "status": "draft|archived|unlisted",
        },
    ),
    Layout(
        "WooCommerce products",
        "ads",
        signs=("type name published regularprice", "type name visibilityincatalog"),
        fills={
            "id": Fill("id sku"),
            "title": Fill("name", holds="html"),
            "description": Fill("shortdescription description", " ", holds="html"),
            "url": Fill("externalurl", link="/?p={id}"),
            "image": Fill("images", holds="links"),
        },
        skip={"type": "variation.*"},
        paused={"published": f"{_NO}|2", "visibilityincatalog": "hidden", "instock": _NO},
    ),
    Layout(
        "Google Merchant feed",
        "ads",
        signs=("id title link availability", "id title link price imagelink", "feeditem"),
        fills={
            "id": Fill("itemgroupid id"),
            "description": Fill("description summary", holds="html"),
            "category": Fill("producttype googleproductcategory"),
        },
        one_per="itemgroupid id",
        paused={"availability": "out.of.stock|discontinued", "pause": "ads|all"},
    ),
    Layout(
        "WordPress export",
        "posts",
        signs=("posttype postid", "posttype postcontent"),
        fills=_FEED
        | {"id": Fill("shortlink guid postid id"), "time": Fill("postdategmt postdate")},
        keep={"posttype": "post", "status": "publish", "poststatus": "publish"},
        skip={"postpassword": ".+"},
        needs="text",
    ),
    Layout(
        "Blogger export",
        "posts",
        signs=("feeditem bloggerkind", "feeditem type status"),
        fills=_FEED,
        keep={"bloggerkind": "post", "type": "post", "status": "live"},
        skip={"draft": "yes"},
        needs="text",
    ),
    Layout(
        "feed or folder",
        "posts",
        signs=("feeditem",),
        fills=_FEED,
        skip={"draft": "yes|true", "status": _UNPUBLISHED, "title": "(Protected|Private): .*"},
        needs="text",
    ),
    Layout(
        "posts with a status",
        "posts",
        signs=(
            "status",
            "poststatus",
            "draft",
            "visibility",
            "private",
            "postpassword",
            "password",
        ),
        skip={
            "status": _UNPUBLISHED,
            "poststatus": _UNPUBLISHED,
            "visibility": f"{_UNPUBLISHED}|(password.)?protected|password",
        }
        | dict.fromkeys(("draft", "private"), "yes|y|true|1")
        | dict.fromkeys(("postpassword", "password"), ".+"),
    ),
    Layout(
        "log of views",
        "clicks",
        signs=("click", "clicks", "clicked", "isclick", "event", "eventtype", "action"),
        skip=dict.fromkeys(("click", "clicks", "clicked", "isclick"), f"|n|f|0.0|{_NO}")
        | dict.fromkeys(("event", "eventtype", "action"), ".*(impression|view|shown|served).*"),
    ),
    Layout(
        "members with an opt-out",
        "members",
        signs=tuple(_OPT_OUTS.split()),
        fills={"personalize": Fill(_OPT_OUTS, holds="opposite")},
    ),
)
