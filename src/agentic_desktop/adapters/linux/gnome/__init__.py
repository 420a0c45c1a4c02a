"""GNOME: windows, the pointer's place and the input method, through the layer's Shell extension."""
