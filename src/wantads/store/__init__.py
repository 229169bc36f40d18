"""A site's database: its schema, and the reads and writes that the product needs."""
