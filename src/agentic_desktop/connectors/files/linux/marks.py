"""Where a file came from, in freedesktop.org's attributes. They only inform, so a disk may lack them."""

import errno
import os

from agentic_desktop.connectors.files.primitives import Marks

_ORIGIN, _REFERRER = "user.xdg.origin.url", "user.xdg.referrer.url"


class Origins:
    def marks_for(self, url: str) -> Marks:
        return {_ORIGIN: url.encode()}

    def read(self, descriptor: int) -> Marks:
        marks = {}
        for name in (_ORIGIN, _REFERRER):
            try:
                marks[name] = os.getxattr(descriptor, name)
            except OSError as error:
                if error.errno not in (errno.ENODATA, errno.ENOTSUP):
                    raise
        return marks

    def write(self, descriptor: int, marks: Marks) -> None:
        try:
            for name, value in marks.items():
                os.setxattr(descriptor, name, value)
        except OSError as error:
            if error.errno != errno.ENOTSUP:
                raise
