"""What a proposal would do to the account, and whether the policy allows it."""
