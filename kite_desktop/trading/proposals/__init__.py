"""What can be proposed: one class for each kind of write."""
