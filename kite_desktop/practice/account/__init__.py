"""What the practice account owns and owes."""
