"""Keeping each agent to the level that it has in each application."""
