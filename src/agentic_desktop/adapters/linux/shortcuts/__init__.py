"""The shortcuts that lock or end the session, as each desktop keeps them."""
