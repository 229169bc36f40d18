"""An erasure that is held up or killed finishes by itself."""

import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

import wantads
from tests.conftest import run
from tests.servers import Server, soon, stock
from tests.sites.helpers import CPC, first_ad, totals
from wantads.sites import site_databases
from wantads.sites.erasure_steps import finish_erasures

NAME = "zelda-the-erased"
KILLED_ERASURE = """
import os, sys, wantads
from wantads.sites import erasure_steps
setattr(erasure_steps, sys.argv[3], lambda *_: os.kill(os.getpid(), 9))
wantads.Site(sys.argv[1]).erase(sys.argv[2])
"""


@pytest.fixture
def site(site):
    stock(site, [CPC]).import_("members", [{"id": NAME, "interests": "piano"}])
    site.follow(first_ad(site, None, viewer=NAME).click_url)
    site.flush()
    site.train()
    site.storage.close()
    return wantads.Site(site.folder)


@contextmanager
def locked_ledger(site):
    with closing(sqlite3.connect(site.folder / "ledger.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


def files_with_the_name(site):
    files = (path for path in site.folder.rglob("*") if path.is_file())
    return {file.name for file in files if NAME.encode() in file.read_bytes()}


def test_a_locked_ledger_is_reported_and_cleared_later(site, monkeypatch, caplog):
    monkeypatch.setattr(site_databases, "LEDGER", site_databases.LEDGER._replace(wait_seconds=0))
    site.decide({"id": "camp"}, viewer=NAME)  # its counts are not written yet
    with locked_ledger(site):
        erasure = site.erase(NAME)
        assert (erasure.finished, erasure.deleted["members"]) == (False, 1)
        finish_erasures(site.storage)
        assert caplog.text.count("not finished yet") == 2
        assert wantads.Site(site.folder).export_member(NAME)["events"]
        wantads.Site(site.folder).train()
        assert files_with_the_name(site) <= {"ledger.db", "ledger.db-wal", "site.db", "site.db-wal"}
    site.flush()
    finish_erasures(site.storage)
    assert files_with_the_name(site) == set()
    assert totals(site) == (1, 1, 0, "1.00")


@pytest.mark.parametrize("step", ["anonymize_ledger", "drop_history", "replace_model"])
def test_a_killed_erasure_is_finished(site, step):
    command = [sys.executable, "-c", KILLED_ERASURE, site.folder, NAME, step]
    assert subprocess.run(command, check=False).returncode == -signal.SIGKILL
    assert files_with_the_name(site)
    assert run("status", "--site", site.folder).returncode == 0
    assert files_with_the_name(site) == set()


def test_a_server_answers_truthfully_and_finishes_by_itself(site):
    with Server(site, workers=1) as server:
        with locked_ledger(site):
            reply = server.call("DELETE", f"/v1/members/{NAME}")
        assert (reply.status, reply.json["finished"]) == (202, False)
        soon(lambda: not any(site.export_member(NAME)[key] for key in ("events", "page_visits")))


def test_the_command_says_when_it_could_not_finish(site):
    with locked_ledger(site):
        done = run("member", "erase", NAME, "--site", site.folder)
    assert "is not finished. Deleted members: 1" in done.stdout
    assert "locked" in done.stderr
