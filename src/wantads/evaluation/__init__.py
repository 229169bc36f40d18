"""The papers' experiments, on anyone's labelled data."""
