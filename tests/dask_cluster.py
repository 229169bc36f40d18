"""A Dask scheduler and single-threaded workers on the loopback address, each a process."""

import subprocess
import sys

from distributed import Client

from tests.postgresql import free_port

_LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class DaskCluster:
    def __init__(self, folder, workers):
        port = free_port()
        self._folder, self._size, self.address = folder, workers, f"tcp://127.0.0.1:{port}"
        self._scheduler, self.workers = self._start("scheduler", "--port", str(port)), []

    def __enter__(self):
        try:
            for _ in range(self._size):
                self.add_worker()
            self.client = Client(self.address, timeout=60, set_as_default=False)
            self.client.wait_for_workers(self._size, timeout=60)
        except BaseException:
            self._stop()
            raise
        return self

    def __exit__(self, *_):
        self.client.close()
        self._stop()

    def add_worker(self):
        self.workers.append(self._start("worker", self.address, "--nthreads", "1", "--no-nanny"))

    def _start(self, *words):
        command = [sys.executable, "-m", "dask", *words, *_LOCAL]
        return subprocess.Popen(command, cwd=self._folder, stderr=subprocess.DEVNULL)

    def _stop(self):
        for process in (*self.workers, self._scheduler):
            process.kill()
            process.wait()
