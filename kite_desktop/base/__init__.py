"""What every layer needs: errors, the clock, files and text.

This imports nothing, since the relay loads from here and must start quickly.
"""
