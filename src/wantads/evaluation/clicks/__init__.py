"""The click paper's study (section IV), and a protocol for deployment, on any log."""
