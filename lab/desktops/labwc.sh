# labwc with no screen, as an example of a compositor that has only the common protocols.
export XDG_SESSION_TYPE=wayland XDG_CURRENT_DESKTOP=labwc:wlroots
WAYLAND_DISPLAY=wayland-0 publish_env
spawn a11y /usr/libexec/at-spi-bus-launcher --launch-immediately
spawn labwc compositor env WLR_BACKENDS=headless WLR_RENDERER=pixman labwc
export WAYLAND_DISPLAY=wayland-0
await test -S "$XDG_RUNTIME_DIR/wayland-0"
spawn mako mako
await owned org.freedesktop.Notifications
await owned org.a11y.Bus
mock_logind
