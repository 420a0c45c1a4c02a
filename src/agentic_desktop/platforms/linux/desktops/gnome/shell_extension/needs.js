// What this extension uses of the shell and of Mutter, neither of which promises to keep it.
import Clutter from 'gi://Clutter';
import GObject from 'gi://GObject';
import Meta from 'gi://Meta';
import Shell from 'gi://Shell';
import {getKeyboardManager} from 'resource:///org/gnome/shell/misc/keyboardManager.js';
import * as Main from 'resource:///org/gnome/shell/ui/main.js';

import {layoutSwitch} from './layouts.js';
import {seat} from './queues.js';

// Each owner is a function, since reaching it may fail too.
function lacking(title, owner, members, signals = []) {
    try {
        const found = owner();
        return [
            ...members.filter(name => !(name in found)),
            ...signals.filter(name => !GObject.signal_lookup(name, found.constructor.$gtype)),
        ].map(name => `${title}.${name}`);
    } catch {
        return [title];
    }
}

// Without any of these, it cannot be known where input would go, or the user could not stop it.
const essential = () => [
    ...lacking('Meta.Window', () => Meta.Window.prototype, [
        'get_id', 'get_pid', 'get_frame_rect', 'get_buffer_rect', 'get_client_type', 'get_transient_for', 'get_workspace',
        'get_compositor_private', 'located_on_workspace', 'move_resize_frame', 'maximize', 'unmaximize', 'minimize',
        'make_above', 'delete',
    ]),
    ...lacking('global', () => global, ['get_pointer', 'get_window_actors', 'window_group', 'workspace_manager']),
    ...lacking('display', () => global.display, ['focus_window'], ['window-created', 'restacked']),
    ...lacking('stage', () => global.stage, ['grab', 'get_grab_actor', 'get_actor_at_pos']),
    ...lacking('backend', () => global.backend, ['get_core_idle_monitor'], [
        'last-device-changed', 'keymap-changed', 'keymap-layout-group-changed',
    ]),
    ...lacking('seat', seat, ['create_virtual_device'], ['device-added']),
    ...lacking('Clutter.Event', () => Clutter.Event, ['add_filter', 'remove_filter']),
    ...lacking('Meta.KeyBindingFlags', () => Meta.KeyBindingFlags, ['NON_MASKABLE']),
    ...lacking('Main', () => Main, ['modalCount', 'activateWindow', 'overview', 'layoutManager']),
    ...lacking('Main.wm', () => Main.wm, ['addKeybinding', 'removeKeybinding']),
    ...lacking('Main.inputMethod', () => Main.inputMethod, ['currentFocus', 'commit']),
    // A banner that went unseen would show a closed application's notification.
    ...lacking('Main.messageTray', () => Main.messageTray, ['getSources', '_banner', '_bannerBin', '_notification']),
    ...lacking('keyboardManager', getKeyboardManager, ['currentLayout']),
];

export const missing = () => ({
    essential: essential(),
    layouts: layoutSwitch() ? [] : ['backend.set_keymap_async'],
    screenshots: [
        ...lacking('Meta.WindowActor', () => Meta.WindowActor.prototype, ['paint_to_content']),
        ...lacking('Shell.Screenshot', () => Shell.Screenshot, ['composite_to_stream']),
    ],
});
