"""The dialogs that ask the person something."""
