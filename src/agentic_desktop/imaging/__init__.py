"""Pixels, for workers."""
