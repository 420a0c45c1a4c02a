// Runs inside KWin while agents have access. WORKER, a name on the bus, is defined above.
// A script can only call out, so it keeps a call to the worker open, whose reply is the next command.

const box = rect => [rect.x, rect.y, rect.width, rect.height];
const idOf = window => String(window.internalId).slice(1, -1);
const alive = () => workspace.stackingOrder.filter(window => !window.deleted).reverse();

function kindOf(window) {
    if (window.desktopWindow) return 'desktop';
    if (window.dock) return 'panel';
    const passing = ['tooltip', 'notification', 'criticalNotification', 'onScreenDisplay', 'dndIcon', 'inputMethod'];
    if (passing.some(type => window[type])) return 'tooltip';
    if (window.popupWindow || window.appletPopup || window.popupMenu || window.dropdownMenu) return 'popup';
    if (window.managed === false) return 'popup'; // An X11 window that bypasses the window manager.
    return window.dialog || window.transient ? 'dialog' : 'normal';
}

function isVisible(window) {
    const onDesktop = window.onAllDesktops || window.desktops.includes(workspace.currentDesktop);
    const inActivity = !window.activities.length || window.activities.includes(workspace.currentActivity);
    return onDesktop && inActivity && !window.minimized && !window.hidden;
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
        of_shell: shell.includes(window.pid) && !window.desktopWindow,
        // The client area of an X11 window that draws its own frame includes its shadow.
        bounds: box(window.clientGeometry.width > window.frameGeometry.width ? window.frameGeometry : window.clientGeometry),
        frame: box(window.frameGeometry),
        surface: box(window.bufferGeometry),
    })));
}

const commands = {
    nothing: () => null,
    stack: () => describe(alive()),
    at: (x, y) => describe(Array.from(workspace.windowAt({x, y}, 1))),
    seat() {
        const focus = focused();
        return {focus: focus && idOf(focus), pointer: {x: workspace.cursorPos.x, y: workspace.cursorPos.y}};
    },
    primary() {
        const corner = (workspace.screenOrder || workspace.screens)[0].geometry;
        return {x: Math.round(corner.x), y: Math.round(corner.y)};
    },
    focus(id) {
        const window = alive().find(other => idOf(other) === id);
        if (window) workspace.activeWindow = window;
        return null;
    },
};

function report(outcome) {
    callDBus(WORKER, '/', 'org.w3bs.AgenticDesktop.KWin', 'Next', JSON.stringify(outcome), text => {
        const [name, ...parameters] = JSON.parse(text);
        try {
            report({value: commands[name](...parameters)});
        } catch (error) {
            report({error: String(error)});
        }
    });
}

report({value: null});
