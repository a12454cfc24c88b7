"""Turning what was asked for into steps that can be sent safely."""
