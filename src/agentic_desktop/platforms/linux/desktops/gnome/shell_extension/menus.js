// The top bar's own menus, while an agent has one open. It takes no keys, since an arrow leads on to our switch.
import St from 'gi://St';
import * as Main from 'resource:///org/gnome/shell/ui/main.js';

// Not the row that locks and ends the session, the background applications, or what an extension has added.
const INDICATORS = [
    '_volumeOutput', '_volumeInput', '_brightness', '_network', '_bluetooth', '_powerProfiles', '_nightLight',
    '_darkMode', '_doNotDisturb', '_backlight', '_rfkill', '_autoRotate',
];

const MENUS = {
    clock: ({dateMenu}) => dateMenu?._messageList && {
        title: 'Clock',
        menu: dateMenu.menu,
        // The notifications have a permission of their own, and ours has buttons.
        withhold: () => [takeOut(dateMenu._messageList)],
        senders: ['org.gnome.Calendar', 'org.gnome.Evolution', 'org.gnome.clocks', 'org.gnome.Weather'],
    },
    system({quickSettings}) {
        const offered = INDICATORS.flatMap(name => quickSettings?.[name]?.quickSettingsItems ?? []);
        const isOther = item => item instanceof St.Widget && !offered.includes(item);
        return quickSettings?.menu._grid && {
            title: 'System',
            menu: quickSettings.menu,
            withhold: () => quickSettings.menu._grid.get_children().filter(isOther).map(hide),
            senders: ['org.gnome.Settings'],
        };
    },
};

let lent = null;

// GNOME 51 takes optional parameters in place of a flag.
const atOnce = menu => menu.open.length ? false : {animate: false};

// Like `takeOut`, it returns the function that undoes it.
function hide(actor) {
    let isWanted = actor.visible, isGone = false;
    actor.hide();
    const handlers = [
        actor.connect('show', () => {
            isWanted = true;
            actor.hide();
        }),
        actor.connect('destroy', () => (isGone = true)),
    ];
    return () => {
        if (isGone)
            return;
        handlers.forEach(handler => actor.disconnect(handler));
        actor.visible = isWanted;
    };
}

// What is only hidden is still in the menu's accessibility tree.
function takeOut(actor) {
    const parent = actor.get_parent(), index = parent.get_children().indexOf(actor), show = hide(actor);
    parent.remove_child(actor);
    Main.uiGroup.add_child(actor);
    return () => {
        Main.uiGroup.remove_child(actor);
        parent.insert_child_at_index(actor, index);
        show();
    };
}

function giveBack() {
    const {menu, restorers, handlers, name} = lent;
    lent = null;
    handlers.forEach(handler => menu.disconnect(handler));
    restorers.forEach(restore => restore());
    menu.actor.accessible_name = name;
}

// False if this shell has no such menu, or something else has the input.
export function open(which) {
    close();
    const found = Object.hasOwn(MENUS, which) && MENUS[which](Main.panel.statusArea);
    if (!found || Main.modalCount || !found.menu.sourceActor.mapped)
        return false;
    const {menu} = found;
    lent = {...found, name: menu.actor.accessible_name ?? '', restorers: found.withhold()};
    menu.actor.accessible_name = found.title;
    menu.open(atOnce(menu));
    // Once it has faded out, or the user opens it again before that.
    lent.handlers = [menu.connect('menu-closed', giveBack), menu.connect('open-state-changed', (_menu, isOpen) => {
        if (isOpen)
            giveBack();
    })];
    return true;
}

export function close() {
    lent?.menu.close(atOnce(lent.menu));
    if (lent)
        giveBack();
}

// The agent's menu, unless a dialog or another menu has taken the input from it.
export function current() {
    const holder = global.stage.get_grab_actor();
    if (!lent?.menu.isOpen || !holder || !lent.menu.actor.contains(holder))
        return null;
    const [x, y] = lent.menu.box.get_transformed_position(), [width, height] = lent.menu.box.get_transformed_size();
    const bounds = [x, y, width, height].every(Number.isFinite) ? [x, y, width, height] : [0, 0, 0, 0];
    return {title: lent.title, senders: lent.senders, bounds};
}

export const holds = actor => Boolean(actor && current() && lent.menu.actor.contains(actor) && actor !== lent.menu.actor);
