"""Writes the static site. It replaces FOLDER/desktop and FOLDER/desktpo, and leaves the rest of FOLDER alone."""

import argparse
import shutil
import sys
from pathlib import Path

import jinja2
import platforms
import preview
import source
from markdown_it import MarkdownIt
from PIL import Image

from agentic_desktop.model import policies, product

HERE = Path(__file__).resolve().parent
DOCS = HERE.parent / "docs"
_MANUALS_SCREENSHOTS = "activity", "agents", "applications", "approval", "overview", "own-desktop"
SCREENSHOTS = [*(DOCS / f"images/{name}.png" for name in _MANUALS_SCREENSHOTS), *HERE.glob("screenshots/*.png")]
PAGES = {"desktop": "desktop.html", "desktop/requirements": "requirements.html", "desktpo": "redirect.html"}


def size_of(screenshot: Path) -> tuple[int, int]:
    with Image.open(screenshot) as image:
        return image.size


def render() -> dict[str, str]:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader([HERE / "templates", HERE / "assets"]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    requirements = (HERE / "requirements.md").read_text(encoding="utf-8")
    templates.globals |= {
        "product": product,
        "policies": policies,
        "preview": preview,
        "source": source,
        "platforms": platforms.read((DOCS / "compatibility.md").read_text(encoding="utf-8")),
        "sizes": {screenshot.name: size_of(screenshot) for screenshot in SCREENSHOTS},
        "requirements": requirements,
        "requirements_html": MarkdownIt("js-default").render(requirements),
    }
    return {route: templates.get_template(template).render() for route, template in PAGES.items()}


def build(site: Path, archive: bytes) -> None:
    pages = render()
    for route in PAGES:
        if (site / route).exists():
            shutil.rmtree(site / route)
    for route, page in pages.items():
        (site / route).mkdir(parents=True)
        (site / route / "index.html").write_text(page, encoding="utf-8")
    (site / "desktop" / source.NAME).write_bytes(archive)
    shutil.copy(HERE / "requirements.md", site / "desktop")
    shutil.copytree(HERE / "assets", site / "desktop/assets")
    for screenshot in SCREENSHOTS:
        shutil.copy(screenshot, site / "desktop/assets")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--source", type=Path, metavar="ARCHIVE", help="the source to offer (default: the last commit)")
    given = parser.parse_args()
    try:
        archive = given.source.read_bytes() if given.source else source.committed(HERE.parent)
        build(given.folder, source.checked(archive))
    except (OSError, ValueError) as error:
        sys.exit(f"{parser.prog}: {error}")


if __name__ == "__main__":
    main()
