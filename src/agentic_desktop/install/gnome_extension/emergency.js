// The emergency shortcut. It is taken only while there is something to stop.
import Clutter from 'gi://Clutter';
import Meta from 'gi://Meta';
import Shell from 'gi://Shell';
import * as Main from 'resource:///org/gnome/shell/ui/main.js';

const BINDING = 'agentic-desktop-layer-stop';
const CHORD = Clutter.ModifierType.MOD1_MASK | Clutter.ModifierType.MOD4_MASK;

export class EmergencyShortcut {
    constructor(settings, pressed) {
        this._settings = settings;
        this._pressed = pressed;
        this._filter = null;
    }

    arm(armed) {
        if (armed && this._filter === null) {
            // Unlike an accelerator, this works in a window that inhibits shortcuts.
            Main.wm.addKeybinding(
                BINDING, this._settings, Meta.KeyBindingFlags.NON_MASKABLE, Shell.ActionMode.ALL, this._pressed);
            // Bindings are off during a drag, and only then do keys reach a filter.
            this._filter = Clutter.Event.add_filter(null, event => this._inspect(event));
        } else if (!armed && this._filter !== null) {
            Main.wm.removeKeybinding(BINDING);
            Clutter.Event.remove_filter(this._filter);
            this._filter = null;
        }
    }

    _inspect(event) {
        const isEscape = event.type() === Clutter.EventType.KEY_PRESS && event.get_key_symbol() === Clutter.KEY_Escape;
        if (isEscape && (event.get_state() & CHORD) === CHORD)
            this._pressed();
        return Clutter.EVENT_PROPAGATE;
    }
}
