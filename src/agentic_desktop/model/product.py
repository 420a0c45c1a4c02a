"""The product's names, and how its processes start each other."""

import gc
import sys

VERSION = "0.1.0"
TITLE = "Agentic Desktop Layer"
# The main window is the only one of ours that is not kept on top.
MAIN_TITLE = f"{TITLE} control"
DISTRIBUTION = "agentic-desktop-layer"
COMMAND = "w3bs-desktop"
APP_ID = "org.w3bs.AgenticDesktop"

BROKER_MODULE = "agentic_desktop.broker"
CONTROL_MODULE = "agentic_desktop.control_process"
WORKER_MODULE = "agentic_desktop.worker"
RELAY_MODULE = "agentic_desktop.platforms.relay"
SANDBOX_MODULE = "agentic_desktop.sandbox.start"
SESSION_MODULE = "agentic_desktop.own_desktop.session"
VIEW_MODULE = "agentic_desktop.sandbox.view"
FOLDER_MODULE = "agentic_desktop.sandbox.folder_server"
NETWORK_MODULE = "agentic_desktop.sandbox.network"
DOCTOR_MODULE = "agentic_desktop.install.doctor"
SETUP_MODULE = "agentic_desktop.install.setup"
UPDATE_MODULE = "agentic_desktop.install.update"
UNINSTALL_MODULE = "agentic_desktop.install.uninstall"
RECOVER_MODULE = "agentic_desktop.install.recover"
PRACTICE_MODULE = "agentic_desktop.demo.practice"
DEMO_MODULE = "agentic_desktop.demo"
CERTIFY_MODULE = "agentic_desktop.conformance.certify"


def module_command(module: str, *arguments: str) -> list[str]:
    """The command that runs one of our modules. `-P` keeps the working folder off the import path."""
    return [sys.executable, "-P", "-m", module, *arguments]


def start_logging(process: str) -> None:
    import logging  # Slow to import, and the CLI never logs.

    logging.basicConfig(level=logging.INFO, format=f"%(asctime)s {process} %(levelname)s %(message)s")


def collect_garbage_rarely() -> None:
    """Importing, and walking a large tree, make many objects that live on. Python would search them over and over."""
    gc.set_threshold(50_000)
