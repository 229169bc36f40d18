"""Alembic's migrations. A released one never changes: add another, and raise `schema.REVISION`."""
