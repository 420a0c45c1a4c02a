"""`w3bs-desktop certify`: python -m agentic_desktop.conformance.certify REPORT ONLY [--json]"""

import signal
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import msgspec

from agentic_desktop.clients.cli.files import require_writable
from agentic_desktop.clients.cli.output import report
from agentic_desktop.clients.python import Desktop
from agentic_desktop.conformance.certify import cases, running
from agentic_desktop.conformance.certify.findings import Findings, Outcome, Verdict
from agentic_desktop.conformance.certify.rig import PREFIX, CertifyRig, lacks_of
from agentic_desktop.conformance.stage import AGENTS
from agentic_desktop.model.envelope import Reply
from agentic_desktop.model.errors import Code, DesktopError
from agentic_desktop.model.product import COMMAND
from agentic_desktop.model.status import State

_ANNOUNCEMENT = """\
{count} cases will use the real mouse and keyboard in a test window, and take screenshots that are not kept.
First {prompts} prompts will ask you to add these agents, which are removed afterwards: {agents}.
Save your work, allow them, and then leave the mouse and keyboard alone until the run is done.
Disabling agent access ends the run at any time.{ending}"""


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def certify(desktop: Desktop, chosen: list[cases.Case]) -> Findings:
    status = desktop.status()
    if status.state is not State.ENABLED:
        raise DesktopError(Code.DISABLED, "Agent access is not enabled.", f"Run `{COMMAND} enable` first.")
    if status.paused:
        raise DesktopError(Code.PAUSED, "Agents are paused.", f"Run `{COMMAND} resume` first.")
    findings = Findings.about(desktop)
    lacks = lacks_of(findings.backend, findings.capabilities)
    if runnable := [case for case in chosen if not case.skip_reason(lacks)]:
        _announce(runnable)
        with suppress(KeyboardInterrupt), running.agents_added(desktop):
            with suppress(DesktopError):  # The cases say why.
                findings.add_displays(desktop)
            rig = CertifyRig(findings.backend, findings.capabilities)
            with closing(rig.fixture):
                for outcome in running.outcomes(chosen, rig, desktop, _say):
                    findings.cases.append(outcome)
    for case in chosen[len(findings.cases) :]:
        skip_reason = case.skip_reason(lacks)
        is_next = not skip_reason and not findings.counts()["interrupted"]
        verdict: Verdict = "interrupted" if is_next else "not_run"
        findings.cases.append(Outcome(case.name, verdict, skip_reason or "The command was interrupted."))
    return findings


def _announce(runnable: list[cases.Case]) -> None:
    stops = sum("stop" in case.needs for case in runnable)
    ending = " The last case disables it, to test the stop." if stops else ""
    agents = ", ".join(PREFIX + name for name in AGENTS)
    count = len(runnable) - max(stops - 1, 0)
    _say(_ANNOUNCEMENT.format(count=count, prompts=len(AGENTS), agents=agents, ending=ending))


def _save(findings: Findings, output: Path) -> None:
    try:
        output.write_bytes(msgspec.json.format(msgspec.json.encode(findings)) + b"\n")
    except OSError as error:
        message = f"The report cannot be written to {output}: {error.strerror}."
        raise DesktopError(Code.FAILED, message, "Run it again with another `--output`.") from None


def main(output: Path, only: str, as_json: bool) -> int:
    try:
        if not __debug__:
            raise DesktopError(Code.INVALID, "The cases need assertions, which are off.", "Unset PYTHONOPTIMIZE.")
        require_writable(str(output))
        with Desktop(f"{PREFIX}watcher") as desktop:
            findings = certify(desktop, cases.chosen([text.strip() for text in only.split(",") if text.strip()]))
        _save(findings, output)
        counts = findings.counts()
        summary = "Done: " + ", ".join(f"{count} {name.replace('_', ' ')}" for name, count in counts.items()) + "."
        hint = f"The report is {output}. It names no window, path or user."
        data: dict[str, Any] = {"report": str(output)} | {str(verdict): count for verdict, count in counts.items()}
        if counts["failed"] or counts["interrupted"] or not counts["passed"]:
            raise DesktopError(Code.CANCELLED if counts["interrupted"] else Code.FAILED, summary, hint, **data)
    except DesktopError as error:
        return report(Reply(ok=False, error=error.fault()), None, as_json)
    if not as_json:
        print(summary, hint)
    return report(Reply(ok=True, backend=findings.backend, verification="verified", data=data), None, as_json)


if __name__ == "__main__":
    for name in {"SIGTERM", "SIGHUP", "SIGBREAK"}.intersection(vars(signal)):  # So that the agents are removed.
        signal.signal(getattr(signal, name), signal.default_int_handler)
    try:
        sys.exit(main(Path(sys.argv[1]).absolute(), sys.argv[2], "--json" in sys.argv[3:]))
    except KeyboardInterrupt:
        sys.exit(130)
