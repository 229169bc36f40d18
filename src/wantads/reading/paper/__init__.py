"""The blogger paper's reader: SVMs, and the weak labels that they are trained on."""
