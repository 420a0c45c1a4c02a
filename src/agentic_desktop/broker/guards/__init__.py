"""What an action in a window must not bring about, whichever handler sends it."""
