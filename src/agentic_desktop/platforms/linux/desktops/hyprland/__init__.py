"""Hyprland."""
