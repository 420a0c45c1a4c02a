// The state of input. Nothing here sends a key or a click: those go through the portal.
import Clutter from 'gi://Clutter';
import GLib from 'gi://GLib';
import * as Main from 'resource:///org/gnome/shell/ui/main.js';

import {Layouts} from './layouts.js';
import {drain, seat} from './queues.js';
import {focusedId} from './windows.js';

// XKB's masks: Caps Lock and Num Lock; Shift, Control, Alt, Super and AltGr.
const LOCKS = 0b00010010;
const MODIFIERS = 0b11001101;
const BUTTONS = [1, 2, 3].map(number => Clutter.ModifierType[`BUTTON${number}_MASK`]);

const seconds = () => GLib.get_monotonic_time() / 1e6;

export class Input {
    layouts = new Layouts();

    // Virtual devices all have one name, so those that appear from now on count as the layer's.
    begin() {
        this.end();
        this.layouts.begin();
        // Not a WeakSet: a device's wrapper would be collected, and come back as a stranger.
        this._ours = new Set();
        this._humanAt = null;
        this._humanIsLast = true;
        seat().connectObject('device-added', (_seat, device) => device.get_device_node() || this._ours.add(device), this);
        // This says which device was used, and nothing of what it sent.
        global.backend.connectObject('last-device-changed', (_backend, device) => {
            this._humanIsLast = !this._ours.has(device);
            if (this._humanIsLast)
                this._humanAt = seconds();
        }, this);
    }

    end() {
        seat().disconnectObject(this);
        global.backend.disconnectObject(this);
        this.layouts.end();
        if (this.layouts.isSwitched)
            drain().then(() => this.layouts.use(null)).catch(logError);
    }

    seat() {
        const [x, y, state] = global.get_pointer();
        const sinceHuman = this._humanAt === null ? null : seconds() - this._humanAt;
        return {
            focus: focusedId(),
            pointer: {x, y},
            group: this.layouts.users,
            active_group: this.layouts.active,
            locked: state & LOCKS,
            modifiers: state & MODIFIERS,
            buttons: BUTTONS.filter(mask => state & mask).length,
            grabbed: Boolean(global.stage.get_grab_actor()),
            in_text_field: Boolean(Main.inputMethod.currentFocus),
            human_idle: this._humanIsLast ? global.backend.get_core_idle_monitor().get_idletime() / 1e3 : sinceHuman,
        };
    }

    // The change of device is announced from an idle callback. Until then our own input would pass for the user's.
    async humanIdle() {
        await new Promise(resolve => GLib.idle_add(GLib.PRIORITY_LOW, () => resolve()));
        return this.seat().human_idle;
    }

    takesText(id) {
        return focusedId() === id && Boolean(Main.inputMethod.currentFocus);
    }

    commit(id, text) {
        const takes = this.takesText(id);
        if (takes)
            Main.inputMethod.commit(text);
        return takes;
    }
}
