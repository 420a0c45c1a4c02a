import shutil
import subprocess
import sys
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session")
def archive(tmp_path_factory, pytestconfig):
    """A small source archive, since the lab has no git. tests/docs/test_website.py has the default one."""
    path = tmp_path_factory.mktemp("source") / "source.tar.gz"
    with tarfile.open(path, "w:gz") as files:
        files.add(pytestconfig.rootpath / "pyproject.toml", "agentic-desktop-layer/pyproject.toml")
    return path


@pytest.fixture(scope="session")
def site(tmp_path_factory, pytestconfig, archive):
    """The origin of a plain file server with a fresh build."""
    folder = tmp_path_factory.mktemp("site")
    subprocess.run(
        [sys.executable, pytestconfig.rootpath / "website/build.py", folder, "--source", archive], check=True
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser, site):
    """Opens a route. The test fails if the page raises, breaks its own security policy or asks another host."""
    contexts, faults = [], []

    def visit(route, width=1280, **options):
        options = {"reduced_motion": "reduce", "viewport": {"width": width, "height": 800}} | options
        contexts.append(browser.new_context(base_url=site, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(f"{site}/") or faults.append(request.url))
        page.goto(route)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults
