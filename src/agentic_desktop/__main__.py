import sys

from agentic_desktop.clients.cli.main import main

sys.exit(main())
