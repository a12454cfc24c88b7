"""Past trades, which Kite forgets each night."""
