"""What several groups of commands share: finding targets, and what an agent has seen."""
