"""What a person is shown before approving."""
