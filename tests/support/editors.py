"""Real editors, in any language that the lab has their translations for."""

from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from agentic_desktop.conformance.stage import until
from agentic_desktop.model.errors import DesktopError
from support import samples

FIRST_LINE = "first"
_OPTIONS = {"mousepad": ["--disable-server"], "gnome-text-editor": ["--standalone"], "kwrite": []}


def in_language(environ, locale, folder):
    """The lab has only the C locale, which is never translated. Under another name it is."""
    (folder / f"{locale}.UTF-8").symlink_to("/usr/lib/locale/C.utf8")
    return environ | {"LOCPATH": str(folder), "LANG": f"{locale}.UTF-8", "LANGUAGE": locale}


class Editor:
    def __init__(self, agent, title):
        def field():
            with suppress(DesktopError):
                found = agent.find(window=f"title:{title}", role="textbox")
                return next(((found.window, e.ref) for e in found.elements if FIRST_LINE in (e.value or "")), None)

        self._agent = agent
        self.window, self.ref = until(field, "the document", 90)

    @property
    def text(self):
        return self._agent.element.get(self.ref).value


@contextmanager
def editor(stage, program, locale="en_US"):
    with TemporaryDirectory(ignore_cleanup_errors=True) as name:
        (document := (folder := Path(name)) / "jotting.txt").write_text(FIRST_LINE)
        environ = in_language(stage.rig.environ, locale, folder) | {"XDG_DATA_HOME": name}
        with samples.running([program, *_OPTIONS[program], document], environ):
            opened = Editor(stage.agent, document.name)
            stage.agent.mouse.click(ref=opened.ref, focus=True)
            yield opened
