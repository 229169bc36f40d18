"""Trains a recommender on plain tables, without a site."""

from collections.abc import Sequence
from typing import Unpack

from wantads.core.files import PathLike
from wantads.core.settings import Settings
from wantads.recommending.training_options import TrainArguments, TrainOptions
from wantads.sites.imports import import_rows
from wantads.sites.recommender import Recommender
from wantads.sites.site_training import fit_model
from wantads.store.database import Database
from wantads.store.index_cache import IndexCache, default_cache_folder
from wantads.tables.table_reader import clean_rows
from wantads.tables.table_schemas import schema_named
from wantads.tables.table_sources import Source
from wantads.text.encoder import shared_encoder


def train(
    clicks: Source | None = None,
    *,
    ads: Source | None = None,
    visits: Source | None = None,
    members: Source | None = None,
    posts: Source | None = None,
    member_attributes: Sequence[str] = (),
    encoder: PathLike | None = None,
    **options: Unpack[TrainArguments],
) -> Recommender:
    """Train a recommender in memory. Any table may be left out, but ads or clicks are needed.

    Args:
        clicks: Who clicked which ad. Each table is a file, a data frame or a list of dicts.
        ads: The ads.
        visits: Who visited or follows whom.
        members: Members' stated interests and attributes.
        posts: What members wrote.
        member_attributes: Members' columns that may choose ads, besides ordinary ones such as age.
        encoder: A folder with the sentence encoder, in place of the downloaded one.
        options: The same as for `Site.train`.

    Returns:
        The recommender.

    Raises:
        InputError: A table has a bad row, an option is out of range, or there is nothing to learn.
        ModelError: The encoder can't be loaded.

    Example:
        >>> recommender = wantads.train("clicks.csv", ads="ads.csv")
        >>> recommender.recommend("ann")[0].ads[0].title
    """
    train_options = TrainOptions(**options)
    settings = Settings(member_attributes=member_attributes)
    scratch = Database(None)
    tables = {"ads": ads, "members": members, "posts": posts, "visits": visits, "clicks": clicks}
    for name, source in tables.items():
        if source is not None:
            import_rows(scratch, name, clean_rows(source, schema_named(name)))
    cache = IndexCache(default_cache_folder(), shared_encoder(encoder))
    model = fit_model(scratch, None, settings, cache, train_options)
    return Recommender(model, scratch, lambda: settings, cache)
