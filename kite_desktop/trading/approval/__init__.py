"""A proposal on its way through the gate, and the checks that it meets."""
