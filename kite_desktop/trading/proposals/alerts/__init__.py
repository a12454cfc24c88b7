"""Creating, modifying and deleting alerts."""
