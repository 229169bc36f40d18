"""A site's databases: their schemas, their migrations and every query."""
