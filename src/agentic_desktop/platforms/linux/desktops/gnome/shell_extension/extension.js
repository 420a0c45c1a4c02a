// The shell's side of Agentic Desktop Layer. It decides nothing: the control says what to show and whom to serve.
import {Extension} from 'resource:///org/gnome/shell/extensions/extension.js';

import {Changes} from './changes.js';
import {Clipboard} from './clipboard.js';
import {Drawings} from './drawings.js';
import {FocusGuard} from './guard.js';
import {Input} from './input.js';
import * as Menus from './menus.js';
import {missing} from './needs.js';
import {Notifications} from './notifications.js';
import {keepOsdLevels} from './osd_levels.js';
import {Switch} from './panel.js';
import {drain} from './queues.js';
import {Service} from './service.js';
import {Shortcuts} from './shortcuts.js';
import * as Windows from './windows.js';
import {Workspaces} from './workspaces.js';

export default class AgenticDesktopLayer extends Extension {
    enable() {
        keepOsdLevels();
        const choose = command => this._service.tellControl(command);
        this._switch = new Switch(this.uuid, choose);
        this._input = new Input();
        this._guard = new FocusGuard();
        this._changes = new Changes();
        this._drawings = new Drawings();
        const clipboard = new Clipboard();
        const notifications = new Notifications();
        const workspaces = new Workspaces();
        this._shortcut = new Shortcuts(this.getSettings().settings_schema, purpose => {
            if (purpose === 'emergency')
                this._serveWorkers([]); // At once, even if the control has hung.
            choose(purpose);
        });
        this._service = new Service({
            control: {
                show: view => this._switch.show(view),
                arm: chords => this._shortcut.arm(chords),
                trust: pids => this._serveWorkers(pids),
            },
            worker: {
                begin: () => this._input.begin(),
                stack: Windows.stack,
                at: Windows.at,
                focus: Windows.focus,
                place: Windows.place,
                setState: Windows.setState,
                close: Windows.close,
                workspaces: () => workspaces.list(),
                switchTo: id => workspaces.switchTo(id),
                sendTo: (window, id) => workspaces.sendTo(window, id),
                openLauncher: Windows.openLauncher,
                openMenu: Menus.open,
                closeMenu: Menus.close,
                changes: (seen, milliseconds) => this._changes.after(seen, milliseconds),
                primary: Windows.primary,
                picture: Windows.picture,
                seat: () => this._input.seat(),
                humanIdle: () => this._input.humanIdle(),
                drain,
                guardFocus: id => this._guard.begin(id),
                endGuard: () => this._guard.finish(),
                useLayout: group => this._input.layouts.use(group),
                takesText: id => this._input.takesText(id),
                commit: (id, text) => this._input.commit(id, text),
                clipboardTypes: () => clipboard.types(),
                readClipboard: (type, limit) => clipboard.read(type, limit),
                offerOnClipboard: (type, data) => clipboard.offer(type, data),
                ownsClipboard: () => clipboard.isOurs(),
                notifications: () => notifications.list(),
                answerNotification: (listed, action) => notifications.answer(listed, action),
                draw: (...drawing) => this._drawings.draw(...drawing),
                erase: name => this._drawings.erase(name),
            },
            missing,
            onControlLost: () => this._rest(),
        });
        this._raiser = new Windows.Raiser(pid => pid === this._service.controlPid);
    }

    // Also when the screen is locked, which ends the workers' access.
    disable() {
        this._rest();
        this._raiser.destroy();
        this._service.destroy();
        this._switch = this._input = this._guard = this._changes = this._drawings = this._shortcut = this._service = this._raiser = null;
    }

    _serveWorkers(pids) {
        this._service.workers = pids;
        if (!pids.length) {
            this._input.end();
            this._guard.end();
            this._changes.end();
            this._drawings.eraseAll();
            Menus.close();
        }
    }

    _rest() {
        this._serveWorkers([]);
        this._shortcut.arm({});
        this._switch.show(null);
    }
}
