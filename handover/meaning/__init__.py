"""Search by meaning: the embedding model, and its download."""
