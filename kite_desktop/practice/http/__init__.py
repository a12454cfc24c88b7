"""The practice account's API and web pages."""
