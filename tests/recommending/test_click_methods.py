import subprocess
import sys
from dataclasses import fields
from typing import get_args

from wantads.recommending.click_methods import CLICK_METHODS, FILTERS, LEARNERS
from wantads.recommending.rankers.paper_learners import Learners
from wantads.recommending.rankers.score_blend import SIGNALS
from wantads.recommending.training_options import ClickMethod, TrainOptions


def test_every_listed_method_is_offered_and_implemented():
    assert get_args(ClickMethod) == ("best", *FILTERS, *LEARNERS)
    assert set(FILTERS) <= set(SIGNALS)
    assert {name.replace("-", "_") for name in LEARNERS} < {f.name for f in fields(Learners)}
    for spec in CLICK_METHODS.values():
        assert not spec.k_option or getattr(TrainOptions(), spec.k_option) > 0
        assert spec.filled_by in ("", *FILTERS)


def test_the_list_and_the_options_load_without_numpy():
    code = "import sys, wantads.recommending.training_options; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
