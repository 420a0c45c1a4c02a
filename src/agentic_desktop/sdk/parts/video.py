"""The part that encodes a video of an agent's work."""

from agentic_desktop.model.desktop import Picture
from agentic_desktop.model.files import Folders
from agentic_desktop.model.policies import Permission
from agentic_desktop.model.video import Cursor, Video, VideoFormat
from agentic_desktop.sdk.parts.base import Connector
from agentic_desktop.sdk.parts.requirements import reads


class VideoEncoder(Connector):
    @reads(Permission.SCREEN)
    async def begin(self, agent: str, first: Picture, kind: VideoFormat, folders: Folders, path: str | None) -> None:
        """Start a video of that size. With a path it goes to that new file, which is whole however the video ends."""

    @reads(Permission.SCREEN)
    async def add(self, agent: str, picture: Picture, cursor: Cursor | None) -> None:
        """Show this screenshot from now on."""

    @reads(Permission.SCREEN)
    async def end(self, agent: str) -> Video: ...
