"""The ads as they are searched: their columns, vectors and terms."""
