"""The jobs that are done on a site: the store and the engine together."""
