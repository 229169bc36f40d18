"""The default matching method: a learned model of which ads an author would welcome."""
