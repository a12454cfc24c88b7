"""A check of what we assume about Kite against what it says of the account. It only reads."""
