"""The Python interface: `Site`, `Matcher`, `read`, `match` and `train`."""
