"""The account's books: holdings, positions, funds and logins."""
