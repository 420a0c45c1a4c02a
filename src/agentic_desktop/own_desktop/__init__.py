"""An agent's own desktop: its servers, its first process, and how the broker and the control reach that."""
