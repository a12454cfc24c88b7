"""Placing, modifying and deleting GTTs."""
