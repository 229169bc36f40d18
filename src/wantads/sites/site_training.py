"""Trains a site's click model, and keeps models as versioned folders behind a pointer."""

from dataclasses import asdict, replace
from pathlib import Path

from filelock import FileLock, Timeout

from wantads.core import saved_arrays
from wantads.core.errors import InputError, WantadsError
from wantads.core.settings import Settings
from wantads.reading.sentence_network import READER_VERSION
from wantads.recommending import serving_model
from wantads.recommending.click_model import VERSION, ClickModel, Training
from wantads.recommending.serving_model import ServingModel
from wantads.recommending.training_options import TrainOptions
from wantads.sites.site_storage import SiteStorage
from wantads.store import model_folders, post_readings
from wantads.store.database import Database, latest_stamp
from wantads.store.index_cache import IndexCache

_SERVING = "serving"
_REMEDY = "Make a new one with: wantads train"


def train_site(storage: SiteStorage, options: TrainOptions) -> Training:
    """One at a time, so that a slower, earlier training can't replace a later one."""
    storage.require()
    with _lock(storage):
        return _train(storage, options)


def is_training(storage: SiteStorage) -> bool:
    try:
        with _lock(storage).acquire(blocking=False):
            return False
    except Timeout:
        return True


def _lock(storage: SiteStorage) -> FileLock:
    return FileLock(storage.folder / f"{model_folders.FOLDER}.lock")


def _train(storage: SiteStorage, options: TrainOptions) -> Training:
    from wantads.recommending.click_probability import fit_click_probability
    from wantads.sites.post_shortlists import prepare_posts
    from wantads.sites.served_events import shown_ads

    with storage.database.reading() as connection:
        unread = post_readings.count_due(connection, READER_VERSION)
    prepare_posts(storage)
    model = trained_model(
        storage.database, storage.ledger, storage.settings, storage.cache, options
    )
    shown = shown_ads(storage.ledger)
    served = {"served_views": int(shown.views.sum()), "served_clicks": int(shown.clicks.sum())}
    model = replace(model, training=replace(model.training, posts_read=unread, **served))  # type: ignore[arg-type]
    asked = asdict(replace(options, scores=options.learned_scores))
    _save(
        model,
        ServingModel.of(model, fit_click_probability(shown, storage.settings.click_prior), asked),
        storage,
    )
    return model.training


def trained_model(
    database: Database,
    ledger: Database | None,
    settings: Settings,
    cache: IndexCache,
    options: TrainOptions,
) -> ClickModel:
    from wantads.recommending.click_training import model_of, train_on
    from wantads.sites.post_reading import read_due_posts
    from wantads.sites.training_data import site_log

    posts_read, _ = read_due_posts(database, cache.encoder)
    with database.reading() as connection:
        found = site_log(connection, ledger, settings, cache)
    ids, titles = [ad.id for ad in found.ads], [ad.title for ad in found.ads]
    trained = train_on(found.log, options)
    model = model_of(trained, found.members, ids, titles, found.active, found.clicked, found.stamp)
    training = replace(model.training, posts_read=posts_read)
    return replace(model, training=training).with_stand_ins(found.new)


def _save(model: ClickModel, serving: ServingModel, storage: SiteStorage) -> None:
    with storage.database.reading() as connection:
        erased = latest_stamp(connection, "erased")
    try:
        folder = model_folders.new_model_folder(storage.folder, model.stamp)
        saved_arrays.save(model, folder, VERSION)
        saved_arrays.save(serving, folder / _SERVING, serving_model.VERSION)
        model_folders.point_to(folder, erased)
    except OSError as error:
        raise WantadsError(
            f"The model can't be saved in {storage.folder}: {error.strerror}. "
            "The earlier one stays."
        ) from error


def load_model(folder: Path | None) -> ClickModel:
    if folder is None:
        raise InputError("The site has no model yet. Make one with: wantads train")
    return saved_arrays.load(ClickModel, folder, VERSION, _REMEDY)


def has_serving_model(folder: Path | None) -> bool:
    """A model from 0.1 has no such part."""
    return folder is not None and (folder / _SERVING).exists()


def load_serving_model(folder: Path | None) -> ServingModel | None:
    if folder is None or not has_serving_model(folder):
        return None
    return saved_arrays.load(ServingModel, folder / _SERVING, serving_model.VERSION, _REMEDY)


def last_options(storage: SiteStorage) -> TrainOptions:
    model = load_serving_model(model_folders.current_model(storage.folder))
    return TrainOptions(**model.options) if model else TrainOptions()
