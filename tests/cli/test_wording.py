from string import Formatter

import pytest

from wantads.cli.wording import COMMAND_LINE
from wantads.core.remedies import Remedy


def facts_in(advice):
    return {name for _, name, _, _ in Formatter().parse(advice) if name}


@pytest.mark.parametrize("remedy", Remedy, ids=lambda remedy: remedy.name)
def test_every_remedy_is_worded_from_its_own_facts(remedy):
    assert facts_in(COMMAND_LINE[remedy]) <= facts_in(remedy.value)
