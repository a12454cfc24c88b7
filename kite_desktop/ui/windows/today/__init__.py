"""The Today page: what is held and open now, with buttons to exit, cancel and protect it."""
