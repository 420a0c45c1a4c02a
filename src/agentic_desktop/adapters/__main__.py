"""A worker process, with the adapter for this operating system."""

from agentic_desktop.adapters.linux.desktop import open_adapter
from agentic_desktop.model.product import start_logging
from agentic_desktop.sdk.worker import run

start_logging("worker")
run(open_adapter)
