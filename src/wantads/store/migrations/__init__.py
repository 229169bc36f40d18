"""Alembic's migrations.

A released migration never changes its effect. To change a schema, add a migration and raise
`REVISION` in ``site_schema.py`` or ``ledger_schema.py``.
"""
