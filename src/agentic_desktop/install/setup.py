"""`w3bs-desktop setup`: python -m agentic_desktop.install.setup [OPTION...]

It is safe to repeat, and it neither starts nor enables the layer.
"""

import asyncio
import os
import shutil
import sys

from msgspec import Struct

from agentic_desktop.clients.cli.main import INTERRUPTED
from agentic_desktop.clients.cli.output import report
from agentic_desktop.install.plan import ask
from agentic_desktop.model.desktop import Capability
from agentic_desktop.model.envelope import Reply
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.locations import Locations
from agentic_desktop.model.product import COMMAND
from agentic_desktop.model.text import table
from agentic_desktop.platforms import set_up


class SetUp(Struct):
    # Whether nothing is left to do but start the layer.
    ready: bool
    steps: list[Capability]

    def __str__(self) -> str:
        rows = table(("step", "status", "result"), ((step.name, step.status, step.reason) for step in self.steps), "")
        return f"{rows}\n{'Next' if self.ready else 'Once that is done'}: `{COMMAND} start`."


def main(options: list[str]) -> int:
    def offer(question: str, flag: str | None) -> bool:
        return flag is not None if "--yes" in options else flag in options or ask(question)

    as_json = "--json" in options
    if "--forget-consent" in options:
        shutil.rmtree(Locations.of(os.environ).consent, ignore_errors=True)
    try:
        steps = asyncio.run(set_up(offer))
        if failed := [step for step in steps if step.status == "unsupported"]:
            causes = " ".join(f"{step.name.capitalize()}: {step.reason}" for step in failed)
            raise DesktopError(Code.UNSUPPORTED, causes, f"Then run `{COMMAND} setup` again.", steps=steps)
    except DesktopError as error:
        return report(Reply(ok=False, error=error.fault()), None, as_json)
    result = SetUp(all(step.status in ("available", "degraded") for step in steps), steps)
    if not as_json:
        print(result)
    return report(Reply(ok=True, verification="verified", data=result), None, as_json)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
