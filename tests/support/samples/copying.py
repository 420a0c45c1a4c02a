"""An application that has copied something in several types: python copying.py TYPE TEXT [TYPE TEXT...]"""

import asyncio
import os
import sys

from agentic_desktop.platforms.linux.clipboard.data_control import DataControl
from agentic_desktop.platforms.linux.clipboard.x11 import X11Selection


async def offer(contents):
    selection = DataControl(os.environ) if os.environ["LAB_DESKTOP"] in ("kde", "sway", "hyprland") else X11Selection()
    await selection.offer(contents)
    await selection.until_replaced()


asyncio.run(offer({name: text.encode() for name, text in zip(sys.argv[1::2], sys.argv[2::2], strict=True)}))
