# KDE Plasma on X11: KWin, the shell and the lock screen.
export XDG_CURRENT_DESKTOP=KDE KDE_FULL_SESSION=true KDE_SESSION_VERSION=6 XDG_MENU_PREFIX=plasma-
. "$LAB_DIR/desktops/_x11.sh"

printf '[KDE]\nAnimationDurationFactor=0\n' >~/.config/kdeglobals
printf '[Daemon]\nAutolock=false\nLockOnResume=false\n' >~/.config/kscreenlockerrc
printf '[Wallet]\nEnabled=false\n' >~/.config/kwalletrc
printf '[Basic Settings]\nIndexing-Enabled=false\n' >~/.config/baloofilerc

spawn shortcuts /usr/lib/*/libexec/kglobalacceld
await owned org.kde.kglobalaccel
spawn kwin env KWIN_COMPOSE=N kwin_x11
await managed
spawn ksmserver ksmserver # has the lock screen
spawn kded kded6 # hosts the tray's watcher
spawn activities /usr/lib/*/libexec/kactivitymanagerd
await owned org.kde.ActivityManager
spawn plasmashell plasmashell --no-respawn
await owned "org.kde.StatusNotifierHost-$!"
await owned org.freedesktop.Notifications
await owned org.freedesktop.ScreenSaver
