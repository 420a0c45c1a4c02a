"""Adapters touch everything and decide nothing. They run only in workers."""
