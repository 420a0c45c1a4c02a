// The keyboard layout that is in effect. The input source that the user sees stays as it is.
import {getKeyboardManager} from 'resource:///org/gnome/shell/misc/keyboardManager.js';

const finished = (start, finish) => new Promise((resolve, reject) => start((backend, result) => {
    try {
        resolve(backend[finish](result));
    } catch (error) {
        reject(error);
    }
}));

// A function of a layout's index, in the way of GNOME 48, 49 or 50. Null if this one has none of them.
export function layoutSwitch() {
    const {backend} = global;
    if (backend.lock_layout_group)
        return index => backend.lock_layout_group(index);
    if (backend.set_keymap_layout_group_async)
        return index => finished(done => backend.set_keymap_layout_group_async(index, null, done), 'set_keymap_layout_group_finish');
    if (backend.set_keymap_async && backend.get_keymap_description)
        return index => finished(done => backend.set_keymap_async(backend.get_keymap_description(), index, null, done), 'set_keymap_finish');
    return null;
}

export class Layouts {
    isSwitched = false;
    // As Mutter last announced it. Null until it does, and after a new keymap.
    active = null;

    begin() {
        this.active = null;
        global.backend.connectObject(
            'keymap-layout-group-changed', (_backend, index) => (this.active = index),
            'keymap-changed', () => (this.active = null), this);
    }

    end() {
        global.backend.disconnectObject(this);
        this.active = null;
    }

    get users() {
        return getKeyboardManager().currentLayout?.groupIndex ?? 0;
    }

    // With null, the user's again.
    async use(group) {
        const index = group ?? this.users;
        this.isSwitched = true;
        await layoutSwitch()(index);
        if (this.active !== null && this.active !== index)
            throw new Error(`layout ${this.active} is active instead of ${index}`);
        this.isSwitched = group !== null;
    }
}
