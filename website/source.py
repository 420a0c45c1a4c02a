"""The archive of the source that the site offers."""

import io
import subprocess
import tarfile
from pathlib import Path

from agentic_desktop.model.product import DISTRIBUTION

FOLDER = DISTRIBUTION
NAME = f"{FOLDER}.tar.gz"


def committed(checkout: Path) -> bytes:
    """The last commit, so that no stray file of the checkout is published."""
    command = ["git", "archive", "--format=tar.gz", f"--prefix={FOLDER}/", "HEAD"]
    try:
        return subprocess.run(command, cwd=checkout, check=True, stdout=subprocess.PIPE).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        raise ValueError(f"git could not archive {checkout}. Without git, give --source. {error}") from error


def checked(archive: bytes) -> bytes:
    """The same archive, if the page's commands can install from it."""
    try:
        with tarfile.open(fileobj=io.BytesIO(archive), mode="r:gz") as files:
            files.getmember(f"{FOLDER}/pyproject.toml")
    except (tarfile.TarError, EOFError, KeyError) as error:
        raise ValueError(f"The source is not a .tar.gz with {FOLDER}/pyproject.toml in it.") from error
    return archive
