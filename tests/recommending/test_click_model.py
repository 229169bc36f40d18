import json

import pytest

from wantads import ModelError
from wantads.store.model_folders import current_model


@pytest.mark.parametrize("fault", ["cut", "changed", "newer"])
def test_a_damaged_or_newer_model_is_refused_by_name(own_copy, fault):
    folder = current_model(own_copy.folder)
    array, manifest = folder / "scorers.clicks.columns.npy", folder / "manifest.json"
    if fault == "newer":
        manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"version": 99}))
    else:
        array.write_bytes(array.read_bytes()[:-40] + b"\xff" * 40 * (fault == "changed"))
    with pytest.raises(
        ModelError, match=f"{folder.name}.*{'version 99' if fault == 'newer' else array.name}"
    ):
        own_copy.recommend("u")
