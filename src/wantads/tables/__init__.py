"""One reader for every table that users bring, and the writer for those they take away."""
