"""Runs the migrations inside the transaction that `Database` opened."""

from alembic import context

context.configure(**context.config.attributes, transactional_ddl=True)
context.run_migrations()
