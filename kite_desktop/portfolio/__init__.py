"""What an account holds, what protects it, and what it has made."""
