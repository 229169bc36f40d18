"""HTTP: thin adapters over the front door and the ad_server."""
