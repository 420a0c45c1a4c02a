"""What an adapter implements, and the worker process that runs it."""
