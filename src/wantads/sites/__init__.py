"""The jobs that are done on a site. Each joins the store's queries with the models."""
