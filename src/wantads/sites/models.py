"""Trains a site's click model, and keeps models as versioned folders behind a pointer."""

from dataclasses import asdict, replace
from pathlib import Path

from filelock import FileLock, Timeout

from wantads.engine import favourites
from wantads.engine.cache import Cache
from wantads.engine.click_model import VERSION, ClickModel, Training
from wantads.engine.favourites import ServingModel
from wantads.filtering.options import TrainOptions
from wantads.foundation import saved
from wantads.foundation.errors import InputError, WantadsError
from wantads.foundation.settings import Settings
from wantads.reading.neural import READER_VERSION
from wantads.sites.home import Home
from wantads.store import models, posts
from wantads.store.database import Database, latest_stamp

_SERVING = "serving"
_REMEDY = "Make a new one with: wantads train"


def train_site(home: Home, options: TrainOptions) -> Training:
    """One at a time, so that a slower, earlier training can't replace a later one."""
    home.require()
    with _lock(home):
        return _train(home, options)


def is_training(home: Home) -> bool:
    try:
        with _lock(home).acquire(blocking=False):
            return False
    except Timeout:
        return True


def _lock(home: Home) -> FileLock:
    return FileLock(home.folder / f"{models.FOLDER}.lock")


def _train(home: Home, options: TrainOptions) -> Training:
    from wantads.ranking.odds import fit_odds
    from wantads.sites.preparing import prepare_posts
    from wantads.sites.served import shown_ads

    with home.database.reading() as connection:
        unread = posts.count_due(connection, READER_VERSION)
    prepare_posts(home)
    model = trained_model(home.database, home.ledger, home.settings, home.cache, options)
    shown = shown_ads(home.ledger)
    served = {"served_views": int(shown.views.sum()), "served_clicks": int(shown.clicks.sum())}
    model = replace(model, training=replace(model.training, posts_read=unread, **served))  # type: ignore[arg-type]
    asked = asdict(replace(options, scores=options.learned_scores))
    _save(model, ServingModel.of(model, fit_odds(shown, home.settings.click_prior), asked), home)
    return model.training


def trained_model(
    database: Database,
    ledger: Database | None,
    settings: Settings,
    cache: Cache,
    options: TrainOptions,
) -> ClickModel:
    from wantads.engine.click_training import model_of, train_on
    from wantads.sites.click_log import site_log
    from wantads.sites.posts import read_due_posts

    posts_read, _ = read_due_posts(database)
    with database.reading() as connection:
        found = site_log(connection, ledger, settings, cache)
    ids, titles = [ad.id for ad in found.ads], [ad.title for ad in found.ads]
    trained = train_on(found.log, options)
    model = model_of(trained, found.members, ids, titles, found.active, found.clicked, found.stamp)
    training = replace(model.training, posts_read=posts_read)
    return replace(model, training=training).with_stand_ins(found.new)


def _save(model: ClickModel, serving: ServingModel, home: Home) -> None:
    with home.database.reading() as connection:
        erased = latest_stamp(connection, "erased")
    try:
        folder = models.new_model_folder(home.folder, model.stamp)
        saved.save(model, folder, VERSION)
        saved.save(serving, folder / _SERVING, favourites.VERSION)
        models.point_to(folder, erased)
    except OSError as error:
        raise WantadsError(
            f"The model can't be saved in {home.folder}: {error.strerror}. The earlier one stays."
        ) from error


def load_model(folder: Path | None) -> ClickModel:
    if folder is None:
        raise InputError("The site has no model yet. Make one with: wantads train")
    return saved.load(ClickModel, folder, VERSION, _REMEDY)


def has_serving_model(folder: Path | None) -> bool:
    """A model from 0.1 has no such part."""
    return folder is not None and (folder / _SERVING).exists()


def load_serving_model(folder: Path | None) -> ServingModel | None:
    if folder is None or not has_serving_model(folder):
        return None
    return saved.load(ServingModel, folder / _SERVING, favourites.VERSION, _REMEDY)


def last_options(home: Home) -> TrainOptions:
    model = load_serving_model(models.current_model(home.folder))
    return TrainOptions(**model.options) if model else TrainOptions()
