"""Summarizing turns with a model: the digest, the prompt, the call, and the check of the answer."""
