import os

import numpy as np

import wantads
from tests.servers import stock


def test_a_damaged_cache_is_built_again(site, monkeypatch, caplog):
    monkeypatch.delenv("WANTADS_CACHE")
    before = stock(site).match(posts=["camp"])[0].ads
    vectors = site.storage.cache.embed(["tea"]).codes
    for file in [*site.folder.glob("cache/**/*.npy"), *site.folder.glob("cache/*/*.sqlite")]:
        file.rename(kept := file.with_suffix(".mapped"))  # this process still maps the file
        file.write_bytes(kept.read_bytes())
        os.truncate(file, 110)
    reopened = wantads.Site(site.folder)
    assert reopened.match(posts=["camp"])[0].ads == before
    np.testing.assert_array_equal(reopened.storage.cache.embed(["tea"]).codes, vectors)
    assert "vectors.sqlite was damaged" in caplog.text
