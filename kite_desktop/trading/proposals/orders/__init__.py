"""Placing, modifying and cancelling orders."""
