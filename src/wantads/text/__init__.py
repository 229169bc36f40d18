"""From markup to sentences, terms and vectors."""
