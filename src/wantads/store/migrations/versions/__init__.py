"""The migrations of the site's tables."""
