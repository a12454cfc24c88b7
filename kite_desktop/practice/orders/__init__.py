"""Orders, GTTs and alerts: the broker's checks and the exchange's matching."""
