"""Trains a site's click model, and keeps models as versioned folders behind a pointer."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from wantads.engine.cache import Cache
from wantads.engine.click_model import VERSION, Ads, ClickModel, Training
from wantads.filtering.options import TrainOptions
from wantads.foundation import saved
from wantads.foundation.arrays import Strings
from wantads.foundation.errors import InputError, WantadsError
from wantads.foundation.settings import Settings
from wantads.sites.posts import read_due_posts
from wantads.store.database import Database
from wantads.store.models import new_model_folder, point_to


def trained_model(
    database: Database, settings: Settings, cache: Cache, options: TrainOptions
) -> ClickModel:
    from wantads.engine.click_training import train_on
    from wantads.sites.click_log import site_log

    posts_read, _ = read_due_posts(database)
    with database.reading() as connection:
        found = site_log(connection, settings, cache)
    trained, count = train_on(found.log, options), len(found.ads)
    training = Training(
        members=len(found.members),
        ads=count,
        clicks=len(trained.scorers.clicks.values),
        visits=trained.visits,
        posts_read=posts_read,
        split=trained.split,
        held_out_members=trained.rankers.held_out_members,
        ranker=trained.rankers.chosen,
        settings={f"als_{name}": value for name, value in asdict(trained.tuning.als).items()}
        | {"ease_regularization": trained.tuning.ease},
        ndcg_at_10=trained.rankers.ndcg,
    )
    ids, titles = (Strings.of(getattr(ad, name) for ad in found.ads) for name in ("id", "title"))
    ads = Ads(ids, titles, found.active, np.arange(count), np.ones(count, np.float32))
    parts = trained.scorers, trained.people, trained.rankers
    return ClickModel(
        Strings.of(found.members), ads, found.clicked, *parts, training, found.stamp
    ).with_stand_ins(found.new)


def save_model(model: ClickModel, site: Path) -> None:
    try:
        folder = new_model_folder(site, model.stamp)
        saved.save(model, folder, VERSION)
        point_to(folder)
    except OSError as error:
        raise WantadsError(
            f"The model can't be saved in {site}: {error.strerror}. The earlier one stays."
        ) from error


def load_model(folder: Path | None) -> ClickModel:
    if folder is None:
        raise InputError("The site has no model yet. Make one with: wantads train")
    return saved.load(ClickModel, folder, VERSION, remedy="Make a new one with: wantads train")
