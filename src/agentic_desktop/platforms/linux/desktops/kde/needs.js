// Names what `script.js` uses and this KWin lacks. WORKER, a name on the bus, is defined above.
const lacking = (title, owner, members) => members.filter(name => owner[name] === undefined).map(name => `${title}.${name}`);

const missing = lacking('workspace', workspace, [
    'stackingOrder', 'activeWindow', 'windowAt', 'cursorPos', 'clientArea', 'desktops', 'currentDesktop', 'currentActivity',
    'screens', 'virtualScreenGeometry', 'windowAdded', 'windowActivated', 'currentDesktopChanged',
]);
if (typeof QTimer === 'undefined')
    missing.push('QTimer');
for (const window of Array.from(workspace.stackingOrder || []).slice(0, 1)) {
    missing.push(...lacking('Window', window, [
        'internalId', 'pid', 'caption', 'resourceClass', 'deleted', 'hidden', 'minimized', 'fullScreen', 'opacity', 'output',
        'desktops', 'onAllDesktops', 'activities', 'transientFor', 'popupWindow', 'dock', 'desktopWindow', 'tooltip',
        'frameGeometry', 'clientGeometry', 'bufferGeometry', 'captionChanged', 'frameGeometryChanged', 'minimizedChanged',
        'desktopsChanged', 'closed', 'closeWindow', 'setMaximize',
    ]));
}
callDBus(WORKER, '/needs', 'org.w3bs.AgenticDesktop.Needs', 'Missing', missing.join(', '));
