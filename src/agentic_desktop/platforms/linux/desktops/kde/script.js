// Runs inside KWin while agents have access. WORKER, a name on the bus, and its PID are defined above.
// A script can only call out, so it keeps a call to the worker open, whose reply is the next commands.

const box = rect => [rect.x, rect.y, rect.width, rect.height];
const idOf = window => String(window.internalId).slice(1, -1);
const alive = () => workspace.stackingOrder.filter(window => !window.deleted && window.pid !== PID).reverse();
const windowOf = id => alive().find(window => idOf(window) === id);
const desktopOf = id => workspace.desktops.find(desktop => desktop.id === id);
const INTERFACE = 'org.w3bs.AgenticDesktop.KWin';

function kindOf(window) {
    if (window.desktopWindow) return 'desktop';
    if (window.dock) return 'panel';
    if (window.resourceClass.endsWith('krunner') && !window.popupWindow) return 'launcher';
    const passing = ['tooltip', 'notification', 'criticalNotification', 'onScreenDisplay', 'dndIcon', 'inputMethod', 'splash'];
    if (passing.some(type => window[type])) return 'tooltip';
    if (window.popupWindow || window.appletPopup || window.popupMenu || window.dropdownMenu) return 'popup';
    if (window.managed === false) return 'popup'; // An X11 window that bypasses the window manager.
    return window.dialog || window.transient ? 'dialog' : 'normal';
}

// From 6.7 on, each screen can show another desktop.
const desktopOn = output => output && workspace.currentDesktopForScreen?.(output) || workspace.currentDesktop;

function isVisible(window) {
    const onDesktop = window.onAllDesktops || window.desktops.includes(desktopOn(window.output));
    const inActivity = !window.activities.length || window.activities.includes(workspace.currentActivity);
    return onDesktop && inActivity && !window.minimized && !window.hidden;
}

function stateOf(window) {
    if (window.minimized) return 'minimized';
    const area = workspace.clientArea(KWin.MaximizeArea, window), frame = window.frameGeometry;
    const fills = Math.abs(frame.width - area.width) + Math.abs(frame.height - area.height) < 2;
    return fills || window.fullScreen ? 'maximized' : 'normal';
}

// An effect such as the overview takes all input, and is no window.
function effectsCover() {
    if (!['overview', 'windowview'].some(name => workspace.isEffectActive && workspace.isEffectActive(name))) return [];
    return [{id: 'overview', app: 'kwin', kind: 'panel', of_shell: true, bounds: box(workspace.virtualScreenGeometry)}];
}

function focused() {
    const active = workspace.activeWindow;
    const takesKeys = window => window.pid !== active.pid && kindOf(window) === 'popup' && isVisible(window);
    return active && !effectsCover().length && !alive().some(takesKeys) ? active : null;
}

function describe(windows) {
    const focus = focused();
    const shell = alive().filter(window => window.resourceClass.endsWith('plasmashell')).map(window => window.pid);
    return effectsCover().concat(windows.map(window => ({
        id: idOf(window),
        title: window.caption,
        app: window.resourceClass || window.desktopFileName,
        pid: window.pid,
        kind: kindOf(window),
        focused: window === focus,
        visible: isVisible(window),
        state: stateOf(window),
        workspace: window.onAllDesktops ? null : window.desktops.map(desktop => desktop.name).join(', '),
        parent: window.transientFor ? idOf(window.transientFor) : null,
        of_shell: shell.includes(window.pid) && !window.desktopWindow,
        // The tooltip of Klipper's icon has what was copied.
        senders: shell.includes(window.pid) && window.tooltip ? ['klipper'] : [],
        opacity: window.opacity,
        // The client area of an X11 window that draws its own frame includes its shadow.
        bounds: box(window.clientGeometry.width > window.frameGeometry.width ? window.frameGeometry : window.clientGeometry),
        frame: box(window.frameGeometry),
        surface: box(window.bufferGeometry),
    })));
}

const onWindow = change => (id, ...parameters) => {
    const window = windowOf(id);
    if (window) change(window, ...parameters);
    return null;
};

// A script cannot stop keys. So while a few are on their way, a window that takes the focus waits, and none has it.
const guard = {window: null, moved: false, holds: false, waiting: null, limit: new QTimer()};
// In case the worker never says that its keys have arrived.
guard.limit.interval = 1000;
guard.limit.singleShot = true;
guard.limit.timeout.connect(() => releaseFocus());

function guardFocus(id) {
    endGuard();
    const focus = focused();
    if (!focus || idOf(focus) !== id) return false;
    Object.assign(guard, {window: id, moved: false, holds: true});
    guard.limit.start();
    return true;
}

function endGuard() {
    const focus = focused();
    const isKept = !guard.moved && focus && idOf(focus) === guard.window;
    guard.window = null;
    releaseFocus();
    return isKept ? 'kept' : 'moved';
}

// The guard goes on watching, since on a busy machine the keys may only be slow.
function releaseFocus() {
    const waiting = guard.waiting && windowOf(guard.waiting);
    Object.assign(guard, {holds: false, waiting: null});
    guard.limit.stop();
    if (waiting) workspace.activeWindow = waiting;
}

workspace.windowActivated.connect(window => {
    if (!guard.window || !window) return;
    if (guard.holds && !guard.moved) guard.limit.start();
    guard.moved = true;
    if (!guard.holds) return;
    guard.waiting = idOf(window);
    workspace.activeWindow = null;
});

// Only the first change after `arm` is announced, so that a window being dragged costs nothing.
let armed = false;

const commands = {
    stack: () => describe(alive()),
    at: (x, y) => describe(Array.from(workspace.windowAt({x, y}, -1)).filter(window => window.pid !== PID).slice(0, 1)),
    seat() {
        const focus = focused();
        return {focus: focus && idOf(focus), pointer: {x: workspace.cursorPos.x, y: workspace.cursorPos.y}};
    },
    primary() {
        const corner = (workspace.screenOrder || workspace.screens)[0].geometry;
        return {x: Math.round(corner.x), y: Math.round(corner.y)};
    },
    focus: onWindow(window => (workspace.activeWindow = window)),
    place: onWindow((window, frame) => (window.frameGeometry = frame)),
    close: onWindow(window => window.closeWindow()),
    setState: onWindow((window, state) => {
        if (state === 'minimized' || window.minimized) window.minimized = state === 'minimized';
        else if (window.fullScreen) window.fullScreen = false;
        else window.setMaximize(state === 'maximized', state === 'maximized');
    }),
    workspaces: () => workspace.desktops.map(each => ({id: each.id, name: each.name, current: each === workspace.currentDesktop})),
    switchTo(id) {
        if (desktopOf(id)) workspace.currentDesktop = desktopOf(id);
        return null;
    },
    sendTo: onWindow((window, id) => desktopOf(id) && (window.desktops = [desktopOf(id)])),
    guardFocus,
    endGuard,
    arm() {
        armed = true;
        return null;
    },
};

function changed() {
    if (armed) callDBus(WORKER, '/', INTERFACE, 'Changed');
    armed = false;
}

function follow(window) {
    if (window.pid === PID) return;
    for (const signal of ['captionChanged', 'frameGeometryChanged', 'minimizedChanged', 'desktopsChanged', 'closed'])
        window[signal].connect(changed);
    changed();
}

workspace.stackingOrder.forEach(follow);
workspace.windowAdded.connect(follow);
for (const signal of ['windowActivated', 'currentDesktopChanged']) workspace[signal].connect(changed);

function obey([name, ...parameters]) {
    try {
        return {value: commands[name](...parameters)};
    } catch (error) {
        return {error: String(error)};
    }
}

function report(outcomes) {
    callDBus(WORKER, '/', INTERFACE, 'Next', JSON.stringify(outcomes), text => report(JSON.parse(text).map(obey)));
}

report([]);
