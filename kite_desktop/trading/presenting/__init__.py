"""A proposal's exposure as the review that a person reads."""
