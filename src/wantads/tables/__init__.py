"""One reader for every table that users bring, and the writer for those that they export.

`table_reader` takes a source through three steps. `table_sources` and `formats` split it into a
`Grid` of strings, `column_mapping` finds our columns in the grid, and `cell_values` parses the
cells.
"""
