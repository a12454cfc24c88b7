"""Completed daily candles, kept on disk so that Kite is asked only for what is new."""
