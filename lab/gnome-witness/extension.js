// Evaluates whatever it is sent. It belongs in the lab and nowhere else.
import Gio from 'gi://Gio';
import * as Main from 'resource:///org/gnome/shell/ui/main.js';
import {getInputSourceManager} from 'resource:///org/gnome/shell/ui/status/keyboard.js';

const INTERFACE = `<node><interface name="lab.Witness">
  <method name="Evaluate"><arg type="s"/><arg type="s" direction="out"/></method>
</interface></node>`;

export default class Witness {
    enable() {
        this._service = Gio.DBusExportedObject.wrapJSObject(INTERFACE, this);
        this._service.export(Gio.DBus.session, '/lab/Witness');
    }

    disable() {
        this._service.unexport();
    }

    Evaluate(expression) {
        const evaluate = new Function('Main', 'sources', 'windows', `return ${expression}`);
        const windows = global.get_window_actors().filter(actor => !actor.is_destroyed()).map(actor => actor.meta_window);
        return JSON.stringify(evaluate(Main, getInputSourceManager(), windows) ?? null);
    }
}
