# Hyprland with headless outputs and Waybar. It needs LAB_SUITE=forky.
# It cannot start without a DRM device, and takes one from a parent compositor: a bare KWin.
export XDG_SESSION_TYPE=wayland XDG_CURRENT_DESKTOP=Hyprland XDG_SESSION_DESKTOP=Hyprland
for shim in kde hyprland; do
    gcc -shared -fPIC -O1 -I/usr/include/libdrm -o "/tmp/${shim}_shim.so" "$LAB_DIR/desktops/${shim}_shim.c"
done

mkdir -p ~/.config/hypr ~/.config/waybar
: >~/.config/hypr/bindings.lua
{
    count=0 left=0
    for size in $LAB_MONITORS; do
        count=$((count + 1))
        echo "hl.monitor({output = 'HEADLESS-$count', mode = '$size@30', position = '${left}x0', scale = 1})"
        left=$((left + ${size%x*}))
    done
    cat <<'LUA'
hl.monitor({output = "WAYLAND-1", disabled = true})
hl.config({
    animations = {enabled = false},
    decoration = {blur = {enabled = false}, shadow = {enabled = false}},
    ecosystem = {no_update_news = true, no_donation_nag = true},
    misc = {disable_hyprland_logo = true, disable_splash_rendering = true, disable_watchdog_warning = true, disable_autoreload = true},
    debug = {disable_logs = false},
})
require("bindings")
LUA
} >~/.config/hypr/hyprland.lua
echo '{"height": 28, "modules-left": ["hyprland/workspaces"], "modules-right": ["clock"]}' >~/.config/waybar/config

WAYLAND_DISPLAY=wayland-1 DISPLAY=:0 publish_env
spawn a11y /usr/libexec/at-spi-bus-launcher --launch-immediately
# On a bus of its own, so that nothing takes the session for Plasma.
spawn parent dbus-run-session env LD_PRELOAD=/tmp/kde_shim.so GBM_ALWAYS_SOFTWARE=1 KWIN_COMPOSE=O2 \
    LAB_MONITORS=640x480 kwin_wayland --virtual --no-lockscreen --no-global-shortcuts --socket parent
await test -S "$XDG_RUNTIME_DIR/parent"
spawn hyprland compositor env WAYLAND_DISPLAY=parent LD_PRELOAD=/tmp/hyprland_shim.so GBM_ALWAYS_SOFTWARE=1 \
    XWAYLAND_NO_GLAMOR=1 Hyprland
for number in $(seq $count); do
    await sh -c "hyprctl -i 0 output create headless HEADLESS-$number | grep -q ok"
    await sh -c "hyprctl -i 0 monitors | grep -q '^Monitor HEADLESS-$number'"
done
export WAYLAND_DISPLAY=wayland-1 DISPLAY=:0 HYPRLAND_INSTANCE_SIGNATURE=$(ls "$XDG_RUNTIME_DIR/hypr")
publish_env
spawn mako mako
spawn waybar waybar
await owned org.freedesktop.Notifications
await owned org.a11y.Bus
await sh -c 'hyprctl layers | grep -q waybar'
mock_logind
