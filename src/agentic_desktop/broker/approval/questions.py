"""The wording of the prompts."""

from collections.abc import Iterator

from msgspec.structs import replace

from agentic_desktop.model import config
from agentic_desktop.model.accounts import Account
from agentic_desktop.model.adapters import InstalledAdapter, Manifest
from agentic_desktop.model.applications import Application, is_password_manager
from agentic_desktop.model.control import Prompt
from agentic_desktop.model.desktop import Window
from agentic_desktop.model.policies import MEANINGS, MEANINGS_ON_OWN_DESKTOP, Policy, duration_text, warning_for
from agentic_desktop.model.status import Agent
from agentic_desktop.model.text import clipped, one_line, quoted
from agentic_desktop.operations.context import Sending

_PROVIDER = "What it sees may be sent to its model's provider."
RESUME = Prompt(question="Let agents go on?", explanation="They will be able to see and operate this desktop again.")
CLEAR_AUDIT = Prompt(
    question="Delete all activity?",
    explanation="The record of every call, the finished tasks and the traces are deleted for good.",
)
CLEAR_TRACES = Prompt(question="Delete the traces?", explanation="They are deleted for good.")
EXPORT_TRACES = Prompt(
    question="Export the traces in full?",
    explanation="The file will hold what agents typed and saw, with screenshots.",
    warning="Look through it before you share it.",
)


def enable(agents: list[Agent], shortcut: str | None) -> Prompt:
    active = [agent for agent in agents if agent.standing == "active"]
    permissions = {each for agent in active if not agent.grant.has_own_desktop for each in agent.permissions}
    return Prompt(
        question="Enable agent access?",
        explanation=(
            "These agents will be able to use this desktop until you disable access:"
            if active
            else "No agent has a grant yet. You will be asked about each one."
        ),
        points=tuple(
            f"{agent.name}, with the policy {agent.policy}{', only on its own desktop' * agent.grant.has_own_desktop}"
            for agent in active
        ),
        warning=warning_for(permissions),
        footnote=f"{shortcut} stops everything." if shortcut else "",
    )


def _abilities(policy: Policy) -> Iterator[str]:
    meanings = MEANINGS_ON_OWN_DESKTOP if policy.has_own_desktop else MEANINGS
    for each in policy.permissions:
        yield meanings[each] + (", asking you each time" if each in policy.ask else "")
    yield from (f"Use the files in {one_line(folder)}" for folder in policy.folders)
    yield from (f"Browse {origin}" for origin in policy.origins)
    yield from (f"Use the account {account}" for account in policy.accounts)
    yield from _levels(policy)


def _levels(policy: Policy) -> Iterator[str]:
    wording = {"none": "Nothing in {}: it is closed", "see": "Only look at {}", "operate": "Work in {}"}
    yield from (wording[level].format(one_line(app)) for app, level in policy.levels.items())


def _limits(policy: Policy) -> str:
    """Sentences that say in which applications the policy holds, and for how long."""
    unless_named = ", and operates only those that are named here" if policy.operates else ""
    where = {
        "none": "It gets only the applications that are named here.",
        "see": f"It sees every application{unless_named}.",
        "ask": "It sees every application, and asks you before it first acts in each.",
        "operate": "It gets every application.",
    }[policy.usual_access]
    if policy.apps:
        where = f"It gets only {one_line(', '.join(policy.apps))}."
    elif not policy.is_confined:
        is_named = any(map(is_password_manager, policy.opened))
        where += " Other password managers stay closed." if is_named else " Password managers stay closed."
    if policy.has_own_desktop:
        where = f"It works on a confined desktop of its own, and sees nothing of yours. {where}"
    span = f"This lasts {duration_text(policy.minutes)} from now" if policy.minutes else "There is no time limit"
    return f"{where} {span}" + (f", and it has {policy.action_limit} actions." if policy.action_limit else ".")


def _warning(policy: Policy) -> str | None:
    managers = [one_line(name) for name in policy.opened if is_password_manager(name)]
    secrets = f"It will be able to read the passwords in {', '.join(managers)}." if managers else None
    return " ".join(filter(None, (secrets, policy.warning))) or None


def grant(name: str, policy: Policy, current: Policy | None = None) -> Prompt:
    levels = current.levels if current else {}
    dropped = [app for app, level in levels.items() if level != "operate" and app not in policy.levels]
    return Prompt(
        question=f"Give the agent “{name}” the policy “{policy.id}”?",
        explanation=f"{_limits(policy)} Whenever agent access is enabled, it can:",
        points=(*_abilities(policy), *(f"Use {one_line(app)} like any other application again" for app in dropped)),
        warning=_warning(policy),
        footnote=_PROVIDER,
    )


def more_access(name: str, current: Policy, wanted: Policy, reason: str) -> Prompt:
    added = [line for line in _abilities(wanted) if line not in set(_abilities(current))]
    added += [f"Work in {one_line(app)}" for app in wanted.apps if app not in current.apps]
    return Prompt(
        question=f"Give the agent “{name}” {'more access' if added else 'its grant again'}?",
        explanation=f"{_limits(wanted)} It will {'also ' if added else ''}be able to:",
        points=tuple(added or _abilities(wanted)),
        agents_words=(one_line(reason),),
        warning=_warning(wanted),
        footnote=_PROVIDER,
    )


def save_policy(policy: Policy, holders: list[str]) -> Prompt:
    return Prompt(
        question=f"Save the policy “{policy.id}”" + (f", and give it to {', '.join(holders)}?" if holders else "?"),
        explanation=f"This applies to each agent that has it. {_limits(policy)} It can:",
        points=tuple(_abilities(policy)),
        warning=_warning(policy),
    )


def remove_policy(policy: str) -> Prompt:
    return Prompt(question=f"Remove the policy “{policy}”?", explanation="No agent has it.")


def about_window(window: Window | None) -> tuple[str, ...]:
    return (f"In the window {quoted(window.title, 120)}",) if window and window.title else ()


def _runs_commands(app: Application | None) -> str | None:
    if not (app and app.runs_commands):
        return None
    return f"{one_line(app.label)} can run commands. Through it, the agent could do anything that you can."


def approval(
    agent: str, action: str, facts: tuple[str, ...], arguments: list[str], operated: Application | None = None
) -> Prompt:
    return Prompt(
        question=f"Let the agent “{agent}” do this once?",
        explanation="It wants to:",
        points=(action, *facts),
        agents_words=tuple(arguments) or ("Nothing more.",),
        warning=_runs_commands(operated),
    )


def first_action(agent: str, app: Application, action: str, window: Window | None) -> Prompt:
    return Prompt(
        question=f"Let the agent “{agent}” operate {one_line(clipped(app.label, 60))} from now on?",
        explanation="It wants to begin with this:",
        points=(action, *about_window(window)),
        warning=_runs_commands(app),
        footnote="If you deny, it can still look. Your answer is kept, under Applications and accounts.",
        by_agent=True,
    )


def opening(agent: str, path: str, app: Application | None) -> Prompt:
    where = one_line(clipped(app.label, 60)) if app else "its default application"
    return Prompt(
        question=f"Let the agent “{agent}” open this file once?",
        explanation=f"It is outside the agent's folders. It opens in {where}, where the agent can read and change it:",
        points=(one_line(path),),
        warning=_runs_commands(app),
        footnote=_PROVIDER,
        by_agent=True,
    )


def saving(agent: str, path: str, window: Window) -> Prompt:
    return Prompt(
        question=f"Let the agent “{agent}” save this file once?",
        explanation=f"It is new, and outside the agent's folders. {quoted(window.title, 120)} is saved as:",
        points=(one_line(path),),
        by_agent=True,
    )


def sending(agent: str, what: Sending) -> Prompt:
    return Prompt(
        question=f"Let the agent “{agent}” {what.action}?",
        explanation=(
            "It goes out in your name, and cannot be taken back."
            if what.goes_out
            else "Only your calendar changes. Its server sends no mail for this, so nobody is told."
        ),
        points=what.facts,
        agents_words=what.words,
        heading=what.heading,
    )


def add_account(account: Account, old: Account | None, holders: list[str]) -> Prompt:
    if account.provider == "standard":
        points = [f"Sign in as {one_line(account.user)} to {server}" for server in account.servers]
    else:
        points = [f"Open your browser, to sign in to {account.provider.capitalize()} for {account.client_id}"]
    points += [f"Ask for the scope {scope}" for scope in account.scopes]
    points += ["Keep the sign-in in your keyring", f"Let you grant {', '.join(account.access)} in it"]
    points += [f"Disconnect {old.address}, which has that name now"] if old else []
    return Prompt(
        question=f"Connect {account.address or 'an account'} as “{account.name}”?",
        explanation=f"{account.advice} The layer will:".lstrip(),
        points=tuple(points),
        warning=f"These agents already have a grant for that name: {', '.join(holders)}." if holders else None,
    )


def approve_adapter(adapter: InstalledAdapter, manifest: Manifest) -> Prompt:
    facts = {
        "Package": adapter.package,
        "Depends on": ", ".join(adapter.dependencies),
        "Purpose": manifest.summary,
        **{f"Provides {part}": how for part, how in manifest.capabilities.items()},
        **({"For the applications": ", ".join(manifest.applications)} if manifest.applications else {}),
        "Permissions": ", ".join(manifest.permissions),
        "Privileges": "; ".join(manifest.privileges),
        "At a stop": manifest.cancellation,
        "Desktops": "; ".join(manifest.desktops),
        "Platforms": ", ".join(manifest.platforms),
        "Architectures": ", ".join(manifest.architectures),
        "SDK versions": ", ".join(map(str, manifest.sdk_versions)),
    }
    changed = "Its files have changed since you approved it. " if adapter.standing == "changed" else ""
    return Prompt(
        question=f"Let the adapter “{adapter.name}” run in the layer?",
        explanation=f"{changed}Its author describes it as follows:",
        points=tuple(f"{label}: {one_line(fact or 'none')}" for label, fact in facts.items()),
        warning=(
            "A manifest is no sandbox. The adapter and what it depends on can do anything that you can, "
            "and can ignore the layer's limits. Allow it only if you trust its author."
        ),
        footnote=f"This holds until its files change. Their SHA-256 begins {adapter.digest:.16}.",
    )


def change_config(old: config.Config, new: config.Config) -> Prompt:
    opened = [app for app in old.closed_apps if app not in new.closed_apps]
    warnings = {}
    if new.traces == "full":
        warnings["traces"] = "Passwords that a field does not mark as such can end up on your disk."
    if new.pause_on_input == "never":
        warnings["pause_on_input"] = "Agents will go on while you use the mouse."
    if new.work_while_locked:
        warnings["work_while_locked"] = "The emergency shortcut does not work on the lock screen."
    if opened:
        warnings["closed_apps"] = f"Agents will get {one_line(', '.join(opened))} again."
    if new.retention_days < old.retention_days:
        warnings["retention_days"] = "Older activity is deleted."
    changed = new.changes_from(old)
    return Prompt(
        question="Change the layer's settings?",
        explanation="They will be:",
        points=tuple(f"{config.LABELS[name]}: {config.display_value(getattr(new, name))}" for name in changed),
        warning=" ".join(filter(None, map(warnings.get, changed))) or None,
    )


def redact_traces(count: int) -> Prompt:
    explanation = f"The text and screenshots of {count} calls are removed for good."
    return Prompt(question="Redact the traces?", explanation=explanation)


def add_agent(name: str, policy: Policy, exists: bool, has_sign_ins: bool, has_desktop: bool) -> Prompt:
    """The prompt of `grant`, which also says what happens to an earlier agent of that name."""
    prompt, facts = grant(name, policy), []
    if exists:
        facts.append(f"This replaces the agent “{name}” that you have now, and what you allowed it.")
    if has_sign_ins:
        facts.append(f"It will be signed in to the sites that the earlier “{name}” was signed in to.")
    if has_desktop and policy.has_own_desktop:
        facts.append(f"It gets the desktop of the earlier “{name}”, with its files and sign-ins.")
    return replace(prompt, explanation=" ".join([*facts, prompt.explanation]))


def delete_sign_ins(agent: str) -> Prompt:
    return Prompt(
        question=f"Delete the browser data of the agent “{agent}”?",
        explanation=(
            "The agent has lost its access already. Removing it also deletes its browser's sign-ins, cookies and "
            "history for good. If you choose Deny they are kept, and it stays in the list as revoked."
        ),
    )


def close_desktop(agent: str) -> Prompt:
    return Prompt(
        question=f"Close the desktop of the agent “{agent}”?",
        explanation="Its applications end at once, and their unsaved work is lost. The files in its home stay.",
    )


def delete_desktop(agent: str) -> Prompt:
    return Prompt(
        question=f"Delete the desktop of the agent “{agent}”?",
        explanation=(
            "The agent has lost its access already. Removing it also ends its applications, and deletes its home and "
            "its sign-ins for good. If you choose Deny they are kept, and it stays in the list as revoked."
        ),
    )


def delete_account(account: Account) -> Prompt:
    secret = "password" if account.provider == "standard" else "sign-in"
    return Prompt(
        question=f"Disconnect {account.address}, and delete its {secret}?",
        explanation=(
            f"No agent can use the account “{account.name}” any longer. Disconnecting it also deletes its {secret} "
            "from your keyring for good. Your mail and events are not touched. If you choose Deny it stays connected."
        ),
    )
