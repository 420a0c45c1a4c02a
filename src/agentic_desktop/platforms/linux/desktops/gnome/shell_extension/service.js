// Who may call. The control is whoever owns its name on the bus, and the workers are the processes that it names.
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';

const NAME = 'org.w3bs.AgenticDesktop.Shell';
const PATH = '/org/w3bs/AgenticDesktop/Shell';
const CONTROL = 'org.w3bs.AgenticDesktop.Control';
const INTERFACE = `<node><interface name="${NAME}">
  <method name="Call">
    <arg name="methodAndArguments" type="s"/>
    <arg name="result" type="s" direction="out"/>
    <arg name="picture" type="ay" direction="out"/>
  </method>
  <method name="Missing"><arg name="byPurpose" type="s" direction="out"/></method>
  <signal name="Chosen"><arg name="command" type="s"/></signal>
</interface></node>`;

Gio._promisify(Gio.DBusConnection.prototype, 'call');

async function pidOf(sender) {
    const reply = await Gio.DBus.session.call(
        'org.freedesktop.DBus', '/org/freedesktop/DBus', 'org.freedesktop.DBus', 'GetConnectionUnixProcessID',
        new GLib.Variant('(s)', [sender]), null, Gio.DBusCallFlags.NONE, -1, null);
    return reply.deepUnpack()[0];
}

export class Service {
    workers = [];
    controlPid = null;

    constructor({control, worker, missing, onControlLost}) {
        this._missing = missing;
        this._methods = {control, worker};
        this._control = null;
        this._lastWorker = {};
        this._object = Gio.DBusExportedObject.wrapJSObject(INTERFACE, this);
        this._object.export(Gio.DBus.session, PATH);
        this._watch = Gio.DBus.session.watch_name(CONTROL, Gio.BusNameWatcherFlags.NONE,
            (_bus, _name, owner) => {
                this._control = owner;
                pidOf(owner).then(pid => (this.controlPid = pid), () => {});
                this._announce();
            },
            () => {
                this._control = this.controlPid = null;
                onControlLost();
                this._announce();
            });
    }

    destroy() {
        Gio.DBus.session.unwatch_name(this._watch);
        if (this._owning)
            Gio.DBus.session.unown_name(this._owning);
        this._object.unexport();
    }

    tellControl(command) {
        if (this._control)
            Gio.DBus.session.emit_signal(this._control, PATH, NAME, 'Chosen', new GLib.Variant('(s)', [command]));
    }

    // For anyone: it tells nothing of the desktop's content.
    Missing() {
        return JSON.stringify(this._missing());
    }

    async CallAsync([request], invocation) {
        try {
            const sender = invocation.get_sender();
            // The control's calls are not awaited on, so that they keep their order.
            const methods = sender === this._control ? this._methods.control : await this._methodsOfWorker(sender);
            const [method, ...parameters] = methods ? JSON.parse(request) : [];
            if (!methods || !Object.hasOwn(methods, method)) {
                invocation.return_dbus_error('org.freedesktop.DBus.Error.AccessDenied', 'Not served');
                return;
            }
            const result = await methods[method](...parameters);
            const reply = result instanceof Uint8Array ? ['null', result] : [JSON.stringify(result ?? null), []];
            invocation.return_value(new GLib.Variant('(say)', reply));
        } catch (error) {
            invocation.return_dbus_error('org.freedesktop.DBus.Error.Failed', `${error}`);
        }
    }

    async _methodsOfWorker(sender) {
        const caller = sender === this._lastWorker.sender ? this._lastWorker : {sender, pid: await pidOf(sender)};
        if (!this.workers.includes(caller.pid))
            return null;
        this._lastWorker = caller;
        return this._methods.worker;
    }

    // Only once it is known who the control is, since the control calls as soon as the name appears.
    _announce() {
        this._owning ??= Gio.DBus.session.own_name(NAME, Gio.BusNameOwnerFlags.NONE, null, null);
    }
}
