"""The values by which each system describes itself."""

from msgspec import Struct


class Facts(Struct, frozen=True, kw_only=True):
    """The defaults are Linux's."""

    max_socket_path_bytes: int = 107
    home_variable: str = "HOME"
    # How an absolute path starts, for a hint.
    path_start: str = "/"
    # A name that counts as hidden without a leading dot, in lower case.
    hidden_name: str | None = None
    names_ignore_invisible_characters: bool = False
    # Whether a name such as `nul` is a device.
    reserves_names: bool = False
    locks_running_programs: bool = False
    # Whether the broker must be started through the layer's application, which holds the privacy grants.
    starts_through_app: bool = False
    primary_modifier: str = "Ctrl"
    emergency_shortcut: str = "Alt+Super+Escape"
    # The shortcuts that open the system's own clipboard history.
    clipboard_history_shortcuts: tuple[str, ...] = ()
    terminal_paste_shortcut: str = "Ctrl+Shift+V"
    has_force_click: bool = False
    right_click_pastes_in_terminals: bool = False
    coordinates_ignore_scaling: bool = False
    why_no_own_desktop: str | None = None


class Session(Struct, frozen=True):
    # It is safe in a file's name. None outside any desktop session.
    name: str | None
    qt_platform: str
    why_no_desktop: str | None = None
