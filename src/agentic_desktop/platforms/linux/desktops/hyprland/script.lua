-- Runs inside Hyprland, whole, at each request. COMMAND and ARGUMENTS are defined above.
-- What must last is in one global, which a reload of the configuration drops together with our bindings and rules.
AgenticDesktopLayer = AgenticDesktopLayer or {bindings = {}}
local kept, commands = AgenticDesktopLayer, {}
local MINIMIZED, EXCLUSIVE, ON_DEMAND = "special:minimized", 1, 2
-- In case the worker never says that its keys have arrived.
local GUARD_MILLISECONDS = 1000

local function json(value)
    if type(value) == "string" then
        return '"' .. value:gsub('[%c"\\]', function(each) return ("\\u%04x"):format(each:byte()) end) .. '"'
    elseif type(value) ~= "table" then
        return value == nil and "null" or tostring(value)
    end
    local parts, is_list = {}, #value > 0 or next(value) == nil
    for key, each in (is_list and ipairs or pairs)(value) do
        parts[#parts + 1] = (is_list and "" or json(key) .. ":") .. json(each)
    end
    return is_list and "[" .. table.concat(parts, ",") .. "]" or "{" .. table.concat(parts, ",") .. "}"
end

local function map(list, change)
    local changed = {}
    for _, each in ipairs(list) do changed[#changed + 1] = change(each) end
    return changed
end

local function id_of(window) return window and ("%x"):format(window.stable_id) end

local function window_of(id)
    return map(hl.get_windows(), function(window) return id_of(window) == id and window or nil end)[1]
end

local function has_layer(interactivity)
    return #map(hl.get_layers(), function(each) return each.mapped and each.interactivity == interactivity or nil end) > 0
end

local function focused() return not has_layer(EXCLUSIVE) and id_of(hl.get_active_window()) or nil end

-- Hyprland brings the pointer to whatever gets the focus.
local function without_warping(dispatcher)
    local was_off = hl.get_config("cursor.no_warps")
    hl.config({cursor = {no_warps = true}})
    pcall(hl.dispatch, dispatcher)
    hl.config({cursor = {no_warps = was_off}})
end

local function on_window(name, change)
    commands[name] = function(id, ...)
        local window = window_of(id)
        if window then change(window, ...) end
    end
end

function commands.missing()
    local function lacking(title, owner, names)
        return map(names, function(name) return (owner or {})[name] == nil and title .. "." .. name or nil end)
    end
    local dsp = hl.dsp or {}
    return {
        lacking("hl", hl, {
            "get_windows", "get_layers", "get_monitors", "get_workspaces", "get_active_window", "get_cursor_pos",
            "get_config", "config", "is_key_down", "dispatch", "bind", "on", "timer", "window_rule",
        }),
        lacking("hl.dsp", dsp, {"focus", "event"}),
        lacking("hl.dsp.window", dsp.window, {"move", "resize", "float", "close", "fullscreen", "alter_zorder"}),
        lacking("debug", debug, {"getregistry", "getupvalue", "getinfo"}),
    }
end

function commands.scene()
    return {
        focus = focused(),
        border = hl.get_config("general.border_size"),
        windows = map(hl.get_windows(), function(window)
            return window.mapped and window.workspace and {
                id = id_of(window), title = window.title, app = window.class, pid = window.pid,
                box = {window.at.x, window.at.y, window.size.x, window.size.y},
                workspace = window.workspace.name, monitor = window.monitor and window.monitor.name,
                hidden = window.hidden, floating = window.floating, pinned = window.pinned, xwayland = window.xwayland,
                fullscreen = window.fullscreen, over_fullscreen = window.allowed_over_fullscreen,
                grouped = window.group ~= nil,
            } or nil
        end),
        layers = map(hl.get_layers(), function(layer)
            return layer.mapped and {
                id = layer.address, app = layer.namespace, pid = layer.pid, level = layer.layer,
                box = {layer.x, layer.y, layer.w, layer.h}, takes_keys = layer.interactivity == EXCLUSIVE,
                monitor = layer.monitor and layer.monitor.name,
            } or nil
        end),
        monitors = map(hl.get_monitors(), function(monitor)
            local width, height = monitor.width / monitor.scale, monitor.height / monitor.scale
            if monitor.transform % 2 == 1 then width, height = height, width end
            local shown = {monitor.active_workspace, monitor.active_special_workspace}
            return {
                name = monitor.name, box = {monitor.x, monitor.y, width, height},
                workspaces = map(shown, function(workspace) return workspace.name end),
            }
        end),
    }
end

-- `masks` has XKB's mask for the name of each modifier key.
function commands.seat(masks)
    local pointer, modifiers = hl.get_cursor_pos(), 0
    for key, mask in pairs(masks) do modifiers = modifiers | (hl.is_key_down(key) and mask or 0) end
    return {focus = focused(), pointer = {x = math.floor(pointer.x), y = math.floor(pointer.y)}, modifiers = modifiers}
end

-- Otherwise a killed worker's keys stay down.
function commands.prepare() hl.config({input = {virtualkeyboard = {release_pressed_on_close = true}}}) end

local function restore(window)
    hl.dispatch(hl.dsp.window.move({window = window, workspace = hl.get_active_workspace(), follow = false}))
end

on_window("focus", function(window)
    if window.workspace.name == MINIMIZED then restore(window) end
    without_warping(hl.dsp.focus({window = window}))
    if window.floating then hl.dispatch(hl.dsp.window.alter_zorder({window = window, mode = "top"})) end
end)

-- A tiled window has no place of its own, so it floats from then on.
on_window("place", function(window, box)
    hl.dispatch(hl.dsp.window.float({window = window, action = "enable"}))
    hl.dispatch(hl.dsp.window.resize({window = window, x = box.width, y = box.height}))
    hl.dispatch(hl.dsp.window.move({window = window, x = box.x, y = box.y}))
end)

on_window("set_state", function(window, state)
    if state == "minimized" then
        without_warping(hl.dsp.window.move({window = window, workspace = MINIMIZED, follow = false}))
    elseif window.workspace.name == MINIMIZED then
        restore(window)
    else
        local mode = window.fullscreen == 2 and "fullscreen" or "maximized"
        hl.dispatch(hl.dsp.window.fullscreen({window = window, mode = mode, action = state == "maximized" and "set" or "unset"}))
    end
end)

on_window("close", function(window) hl.dispatch(hl.dsp.window.close({window = window})) end)

-- Its id, or for one that has only a name, that.
local function selector_of(workspace) return workspace.id > 0 and tostring(workspace.id) or "name:" .. workspace.name end

function commands.workspaces()
    local current = hl.get_active_workspace()
    return map(hl.get_workspaces(), function(each)
        return not each.special and {
            id = selector_of(each), name = each.name, current = each.id == current.id,
            display = each.monitor and each.monitor.name,
        } or nil
    end)
end

function commands.switch_to(workspace)
    -- With `workspace_back_and_forth`, the current one would lead to the one before.
    if selector_of(hl.get_active_workspace()) ~= workspace then without_warping(hl.dsp.focus({workspace = workspace})) end
end

on_window("send_to", function(window, workspace)
    without_warping(hl.dsp.window.move({window = window, workspace = workspace, follow = false}))
end)

-- A script cannot stop keys. So while a few are on their way, a window that takes the focus waits for it.
local function release_focus(guard)
    local waiting = guard.waiting and window_of(guard.waiting)
    guard.holds, guard.waiting = false, nil
    if waiting then without_warping(hl.dsp.focus({window = waiting})) end
end

local function on_focus()
    local guard, now = kept.guard, id_of(hl.get_active_window())
    if not guard or now == guard.window then return end
    guard.moved = true
    local target = guard.holds and window_of(guard.window)
    if target then
        guard.waiting = now
        without_warping(hl.dsp.focus({window = target}))
    end
end

function commands.end_guard()
    local guard = kept.guard
    if not guard then return "moved" end
    local is_kept = not guard.moved and focused() == guard.window
    kept.guard = nil
    guard.subscription:remove()
    guard.timer:set_enabled(false)
    release_focus(guard)
    return is_kept and "kept" or "moved"
end

function commands.guard_focus(id)
    commands.end_guard()
    if focused() ~= id then return false end
    -- Such a layer may have the keyboard, and nothing tells.
    if has_layer(ON_DEMAND) then without_warping(hl.dsp.focus({window = window_of(id)})) end
    local guard = {window = id, holds = true, subscription = hl.on("window.active", on_focus)}
    guard.timer = hl.timer(function() release_focus(guard) end, {timeout = GUARD_MILLISECONDS, type = "oneshot"})
    kept.guard = guard
    return true
end

-- `wanted` has the event for each chord. Removing a binding would take the user's own on those keys with it.
function commands.bind(wanted)
    for _, binding in pairs(kept.bindings) do binding:set_enabled(false) end
    for keys, event in pairs(wanted) do
        local options = {dont_inhibit = true, submap_universal = true, transparent = true, description = event}
        kept.bindings[keys .. event] = kept.bindings[keys .. event] or hl.bind(keys, hl.dsp.event(event), options)
        kept.bindings[keys .. event]:set_enabled(true)
    end
end

function commands.add_rules(rules)
    for _, rule in ipairs(rules) do hl.window_rule(rule) end
end

-- For each binding's handler, the texts that it was made with, such as a command. False for one that could do anything.
function commands.handlers(references)
    return map(references, function(reference)
        local handler = debug.getregistry()[reference]
        local about = type(handler) == "function" and debug.getinfo(handler)
        if not about or about.what ~= "C" or about.nups == 0 then return false end
        local texts = {}
        for number = 1, about.nups do
            local _, value = debug.getupvalue(handler, number)
            texts[#texts + 1] = type(value) == "string" and value or nil
        end
        return texts
    end)
end

return json((commands[COMMAND](table.unpack(ARGUMENTS))))
