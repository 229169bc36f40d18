import json


def test_metrics_add_up_over_the_workers_and_the_log_is_json(server):
    def slots():
        lines = server.call("GET", "/metrics").body.decode().splitlines()
        return next(
            float(line.split()[1]) for line in lines if line.startswith("wantads_slots_total")
        )

    server.ads("camp")
    before = slots()
    for _ in range(20):
        server.ads("camp", count=2)
    assert slots() - before == 40
    assert all("message" in json.loads(line) for line in server.log.splitlines())
