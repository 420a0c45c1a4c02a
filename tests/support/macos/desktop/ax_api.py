# ruff: noqa: N802
"""AXUIElement.h and AXValue.h."""

import ctypes
import threading
from dataclasses import dataclass, field

from agentic_desktop.model.geometry import Point
from support.macos.desktop.run_loops import Source
from support.macos.desktop.world import UI, CFRange, CGPoint, CGSize
from support.macos.frameworks import provide_c

ILLEGAL_ARGUMENT, INVALID_ELEMENT, CANNOT_COMPLETE, NO_ATTRIBUTE, NO_ACTION = -25201, -25202, -25204, -25205, -25206
NOT_IMPLEMENTED, API_DISABLED, NO_VALUE, NO_PARAMETERIZED = -25208, -25211, -25212, -25213
_FORMS, _ERROR = {1: CGPoint, 2: CGSize, 4: CFRange}, 5


class UnansweredError(Exception):
    """From an action that goes on, as one that opens a menu or a modal dialog does."""


# PyObjC gives an NSNumber or an NSString as a subclass, which msgspec does not encode.
_BRIDGED = {kind: type(f"Bridged_{kind.__name__}", (kind,), {}) for kind in (int, float, str)}


@dataclass(unsafe_hash=True)
class Ref:
    """Each answer has a new one, which equals the others for its element."""

    ui: UI | None
    pid: int
    timeout: float = field(default=0, compare=False)


@dataclass
class Value:
    kind: int
    content: object


class Observer:
    def __init__(self, callback):
        self.callback, self.source, self.names = callback, Source(), set()

    def tell(self, ui, name):
        if name in self.names:
            self.source.signal(lambda: self.callback(self, _outward(ui), name, 0))


@provide_c(ctypes.c_int32, ctypes.c_void_p, ctypes.POINTER(ctypes.c_uint32))
def _AXUIElementGetWindow(address, number):
    home = ctypes.cast(address, ctypes.py_object).value.ui.home()
    number[0] = home.number if home else 0
    return 0 if home else ILLEGAL_ARGUMENT


def _outward(value):
    if isinstance(value, UI):
        return Ref(value, app.pid if (app := value.owner()) else 0)
    if kind := next((kind for kind, form in _FORMS.items() if isinstance(value, form)), None):
        return Value(kind, value)
    if type(value) in _BRIDGED:
        return _BRIDGED[type(value)](value)
    return tuple(map(_outward, value)) if isinstance(value, list) else value


def _inward(value):
    if isinstance(value, list):
        return list(map(_inward, value))
    return value.ui if isinstance(value, Ref) else value.content if isinstance(value, Value) else value


def _attribute(ui, name):
    ui.asked.append(name)
    if name in ("AXPosition", "AXSize") and (frame := ui.frame()):
        return 0, CGPoint(frame.x, frame.y) if name == "AXPosition" else CGSize(frame.width, frame.height)
    if name in ("AXParent", "AXChildren"):
        return 0, ui.parent if name == "AXParent" else ui.children
    if name not in ui.attributes:
        return NO_ATTRIBUTE, None
    return (NO_VALUE, None) if (value := ui[name.removeprefix("AX")]) is None else (0, value)


class Accessibility:
    AXUIElementRef, AXValueRef = Ref, Value
    NSArray, NSAttributedString = type("NSArray", (), {}), type("NSAttributedString", (), {})

    def __init__(self, mac):
        self._mac, self._timeout = mac, 6.0
        self._system = UI("SystemWide", FocusedApplication=lambda: mac.front and mac.front.ui)

    def _message(self, ref, answer):
        """The error and the result."""
        mac = self._mac
        app = mac.front if ref.ui is self._system else mac.apps.get(ref.pid)
        if "accessibility" not in mac.grants:
            return API_DISABLED, None
        if app and app.hung:
            threading.Event().wait(ref.timeout or self._timeout)
        if app is None or app.hung:
            return CANNOT_COMPLETE, None
        if not app.has_tree and ref.ui is not self._system:
            return NOT_IMPLEMENTED, None
        with mac.lock:
            ref.ui.messages += 1
            if any(each.is_gone for each in ref.ui.lineage()):
                return INVALID_ELEMENT, None
            error, result = answer(ref.ui)
            return error, None if error else _outward(result)

    def AXIsProcessTrusted(self):
        return "accessibility" in self._mac.grants

    def AXIsProcessTrustedWithOptions(self, options):
        self._mac.prompts.append("accessibility")

    def AXUIElementCreateSystemWide(self):
        return Ref(self._system, 0)

    def AXUIElementCreateApplication(self, pid):
        return Ref(app.ui if (app := self._mac.apps.get(pid)) else None, pid)

    def AXUIElementSetMessagingTimeout(self, ref, seconds):
        if ref.ui is self._system:
            # Both workers are in the test's process. Each would have its own.
            self._timeout = min(seconds, self._timeout)
        else:
            ref.timeout = seconds
        return 0

    def AXUIElementGetPid(self, ref, _):
        return 0 if ref.pid else ILLEGAL_ARGUMENT, ref.pid

    def AXUIElementCopyAttributeValue(self, ref, name, _):
        return self._message(ref, lambda ui: _attribute(ui, name))

    def AXUIElementCopyMultipleAttributeValues(self, ref, names, options, _):
        def answer(ui):
            return 0, [Value(_ERROR, error) if error else value for error, value in (_attribute(ui, n) for n in names)]

        return self._message(ref, answer)

    def AXUIElementCopyAttributeValues(self, ref, name, start, limit, _):
        def answer(ui):
            error, values = _attribute(ui, name)
            return (error, None) if error else (ILLEGAL_ARGUMENT * (start >= len(values)), values[start:][:limit])

        return self._message(ref, answer)

    def AXUIElementGetAttributeValueCount(self, ref, name, _):
        def answer(ui):
            error, values = _attribute(ui, name)
            return error, len(values or ())

        return self._message(ref, answer)

    def AXUIElementCopyParameterizedAttributeValue(self, ref, name, parameter, _):
        def answer(ui):
            return (0, ui.answers[name](_inward(parameter))) if name in ui.answers else (NO_PARAMETERIZED, None)

        return self._message(ref, answer)

    def AXUIElementCopyElementAtPosition(self, ref, x, y, _):
        def answer(ui):
            point = Point(x, y)
            window = next((w for w in ui.app.windows() if w.on_screen and point in w.frame), None)
            hits = [each for each in window.ui.walk() if (box := each.frame()) and point in box] if window else []
            return (0, hits[-1]) if hits else (NO_VALUE, None)

        return self._message(ref, answer)

    def AXUIElementCopyActionNames(self, ref, _):
        return self._message(ref, lambda ui: (0, list(ui.actions)))

    def AXUIElementIsAttributeSettable(self, ref, name, _):
        return self._message(ref, lambda ui: (0, name in ui.setters))

    def AXUIElementSetAttributeValue(self, ref, name, value):
        def answer(ui):
            return (0, ui.setters[name](_inward(value))) if name in ui.setters else (NO_ATTRIBUTE, None)

        return self._message(ref, answer)[0]

    def AXUIElementPerformAction(self, ref, name):
        try:
            return self._message(ref, lambda ui: (0, ui.actions[name]()) if name in ui.actions else (NO_ACTION, 0))[0]
        except UnansweredError:
            return CANNOT_COMPLETE

    def AXValueCreate(self, kind, content):
        return Value(kind, _FORMS[kind](*content))

    def AXValueGetType(self, value):
        return value.kind

    def AXValueGetValue(self, value, kind, _):
        return (True, value.content) if kind == value.kind else (False, None)

    def AXObserverCreate(self, pid, callback, _):
        assert hasattr(callback, "pyobjc_closure"), "PyObjC refuses a callback without `objc.callbackFor`."
        return 0, Observer(callback)

    def AXObserverAddNotification(self, observer, ref, name, context):
        def answer(ui):
            observer.names.add(name)
            ui.app.observers += [observer] * (observer not in ui.app.observers)
            return 0, None

        return self._message(ref, answer)[0]

    def AXObserverGetRunLoopSource(self, observer):
        return observer.source
