"""The blogger paper's matching methods, BCCA and PCA, with their term expansion."""
