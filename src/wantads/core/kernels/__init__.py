"""The only Numba in the package: arrays in, arrays out."""
