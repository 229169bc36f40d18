"""A throwaway PostgreSQL cluster on the loopback address."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def programs():
    """Debian keeps them off the PATH."""
    found = shutil.which("pg_ctl") or max(
        Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None
    )
    return found and Path(found).resolve().parent


class Cluster:
    def __init__(self):
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="wantads-pg-")), free_port()
        self._user = "postgres" if os.geteuid() == 0 else None  # it won't run as root
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run("initdb", "--auth=trust", "--username=test", "--encoding=UTF8", "--no-sync")
        self.start()

    def start(self):
        options = f"-c listen_addresses=127.0.0.1 -c port={self.port} -c unix_socket_directories="
        self._run("pg_ctl", "start", "--wait", "-o", options, "-l", self.folder / "log")

    def crash(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def remove(self):
        if (self.folder / "data/postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self.folder)

    def new_database(self):
        name = f"site_{uuid.uuid4().hex}"
        server = "--host=127.0.0.1", f"--port={self.port}", "--username=test"
        subprocess.run([programs() / "createdb", *server, name], check=True)
        return f"postgresql://test@127.0.0.1:{self.port}/{name}"

    def _run(self, program, *arguments):
        command = [programs() / program, "-D", self.folder / "data", *arguments]
        subprocess.run(
            command, check=True, stdout=subprocess.DEVNULL, user=self._user, cwd=self.folder
        )
