"""The shipped nginx.conf, in front of a server with the default settings."""

import json
import shutil
import ssl
import subprocess
from contextlib import closing
from http.client import HTTPSConnection
from pathlib import Path

from tests.conftest import need
from tests.daemons import daemon
from tests.postgresql import free_port
from tests.servers import BROWSER, Server, stock
from tests.sites.helpers import CPC, totals

SHIPPED = Path(__file__).parents[2] / "deploy/nginx.conf"


def write_configuration(folder, port, server_port):
    need(shutil.which("openssl"), "OpenSSL")
    certify = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test "
        "-addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
    )
    subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
    shipped = (
        SHIPPED.read_text()
        .replace("listen 443", f"listen 127.0.0.1:{port}")
        .replace("127.0.0.1:8000", f"127.0.0.1:{server_port}")
        .replace("/etc/ssl/ads.example.org", str(folder))
    )
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    main = f"daemon off; master_process off; pid {folder}/pid; events {{}}"
    (folder / "nginx.conf").write_text(f"{main} http {{ access_log off; {paths}\n{shipped} }}")
    return folder / "nginx.conf"


def test_every_reader_counts(site, tmp_path):
    port = free_port()
    with Server(stock(site, [CPC])) as server:
        configuration = write_configuration(tmp_path, port, server.port)
        tls = ssl.create_default_context(cafile=tmp_path / "fullchain.pem")

        def call(reader, method, path, body=None):
            address = f"127.{1 + reader // 200}.{reader % 200}.9", 0
            headers = {"User-Agent": BROWSER, "X-Forwarded-For": "203.0.113.1"}  # which is forged
            connection = HTTPSConnection("127.0.0.1", port, source_address=address, context=tls)
            with closing(connection):
                connection.request(method, path, body, headers)
                reply = connection.getresponse()
                return reply.headers["X-Wantads-Outcome"] or json.load(reply)

        with daemon("nginx", ["-e", "stderr", "-c", configuration], port):
            page = json.dumps({"url": "https://blog.example/camp/", "count": 1})
            assert server.ads("camp")
            for reader in range(400):
                [ad] = call(reader, "POST", "/v1/tag", page)["ads"]
                assert call(reader, "GET", ad["view_url"]) == "counted"
                if reader % 10 == 0:
                    assert call(reader, "GET", ad["click_url"]) == "counted"
    assert totals(site) == (400, 40, 0, "40.00")
