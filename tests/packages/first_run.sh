#!/bin/sh
# A new user's first commands, on a display and a bus of their own. The replies go to files in the home.
cd
w3bs-desktop --json status >before.json
w3bs-desktop --json start >start.json 2>start.log
w3bs-desktop --json status >status.json
w3bs-desktop --json doctor >doctor.json
./status >from_c.json
grep -ls libqxcb /proc/[0-9]*/maps >drawing.txt
w3bs-desktop quit
