import numpy as np
import pytest

from tests import formulas
from tests.recommending.random_logs import random_log
from wantads.recommending.scorers.latent_factors import Ease


@pytest.mark.parametrize("shape", [(30, 12), (12, 30)])
def test_ease_equals_its_formula_from_either_side(shape):
    log, clicks, _ = random_log(2, *shape)
    found = Ease(log.clicks).scores(5.0, np.arange(shape[0])).whole()
    np.testing.assert_allclose(
        found[clicks == 0], formulas.ease(clicks, 5.0)[clicks == 0], atol=1e-4
    )
