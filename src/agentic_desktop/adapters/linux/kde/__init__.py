"""Plasma: windows and the pointer's place through a KWin script, and pictures of single windows."""
