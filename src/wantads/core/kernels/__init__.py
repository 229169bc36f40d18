"""The only Numba code in wantads. Each kernel takes arrays and returns arrays."""
