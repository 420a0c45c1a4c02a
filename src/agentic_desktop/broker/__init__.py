"""The broker decides everything and touches nothing: no display, bus, toolkit or image library."""
