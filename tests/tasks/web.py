"""A browser with one page of a site on loopback, which keeps the forms that are sent to it."""

import email.policy
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support import samples
from tasks.task import Task

TITLE = "Corner Shop"
WINDOW = f"title:{TITLE}"


def form(fields):
    return f'<form method="post" enctype="multipart/form-data">{fields}<p><button>Send</button></form>'


class WebTask(Task):
    def open_page(self, browser, body, **other_pages):
        self.sent, self.profile, task = {}, self.hidden / ".profile", self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self._reply(other_pages.get(self.path[1:], body))

            def do_POST(self):
                data = self.rfile.read(int(self.headers["Content-Length"]))
                message = email.message_from_bytes(
                    f"Content-Type: {self.headers['Content-Type']}\n\n".encode() + data, policy=email.policy.HTTP
                )
                task.sent = {
                    part.get_param("name", header="content-disposition"): part.get_payload(decode=True).decode()
                    for part in message.iter_parts()
                }
                self._reply("Thank you.")

            def _reply(self, html):
                self.send_response(200)
                self.send_header("Content-Type", "text/html; charset=utf-8")
                self.end_headers()
                self.wfile.write(f"<!doctype html><title>{TITLE}</title><h1>Welcome</h1>{html}".encode())

            def log_message(self, *_):
                pass

        server = self.closing.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        server.socket.close()
        server.socket = self.listener()
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        self.closing.callback(server.shutdown)
        self.profile.mkdir()
        url = "http://{}:{}".format(*server.socket.getsockname())
        command = samples.browser_command(browser, self.platform, url, self.profile)
        self.start(WINDOW, *command, showing='heading "Welcome"')
