"""The console: server-rendered pages behind a login, with no script."""
