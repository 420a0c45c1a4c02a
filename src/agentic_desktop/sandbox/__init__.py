"""The programs around an agent's own desktop: its sandbox, its way to the network, and its live view."""
