import os
import subprocess
import sys

import pytest

PROGRAM = """
from wantads.core.kernels.jit import kernel

@kernel
def double(number):
    return 2 * number

print(double(21), len(double.stats.cache_hits))
"""


@pytest.fixture
def result_and_cache_hits(write):
    program = write("program.py", PROGRAM)

    def run(**variables):
        environment = os.environ | {"NUMBA_CACHE_DIR": ""} | variables
        done = subprocess.run([sys.executable, program], capture_output=True, env=environment)
        assert done.returncode == 0, done.stderr
        return tuple(map(int, done.stdout.split()))

    return run


def test_a_kernel_runs_where_no_cache_folder_is_writable(result_and_cache_hits, write):
    not_a_folder = str(write("__pycache__", ""))  # permissions wouldn't stop root
    assert result_and_cache_hits(HOME=not_a_folder, XDG_CACHE_HOME=not_a_folder) == (42, 0)


def test_a_damaged_cache_is_written_again(result_and_cache_hits, tmp_path):
    result_and_cache_hits()
    for file in tmp_path.glob("__pycache__/*.nb?"):
        os.truncate(file, 40)
    assert [result_and_cache_hits() for _ in range(2)] == [(42, 0), (42, 1)]
