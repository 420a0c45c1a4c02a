"""The bundle and the registry's entry, judged by their formats' own tool and schema."""

import asyncio
import json
import os
import sys

import jsonschema
import pytest
from mcp import StdioServerParameters
from mcp.client.client import Client

from support.mcp_client import error_of
from support.releases import SIGNING

pytestmark = pytest.mark.timeout(600)
UV = str(SIGNING["UV"])


def test_mcpb_accepts_the_bundle(run, built, tmp_path):
    run(
        "npm", "install", "--silent", "--ignore-scripts", "--no-audit", "--prefix", tmp_path, "@anthropic-ai/mcpb@2.1.2"
    )
    mcpb = tmp_path / "node_modules/.bin/mcpb"
    run(mcpb, "unpack", built("*.mcpb"), tmp_path / "bundle")
    assert "validation passes" in run(mcpb, "validate", tmp_path / "bundle/manifest.json").stdout


def test_the_entry_follows_the_registrys_schema(run, built, tmp_path):
    # The registry's schema is on no package index by itself. This linter carries a copy, and none of its code is run.
    run(UV, "pip", "install", "--no-deps", "--python", sys.executable, "--target", tmp_path, "skillsaw==0.22.0")
    entry = json.loads(built("server.json").read_text())
    schemas = (json.loads(path.read_bytes()) for path in tmp_path.rglob("server.schema.json"))
    jsonschema.validate(entry, next(schema for schema in schemas if schema["$id"] == entry["$schema"]))


def test_uvx_runs_what_the_entry_names(run, built, tmp_path):
    (package,) = json.loads(built("server.json").read_text())["packages"]
    # From our wheel by its path, since the index's package of that name may be a stranger's.
    words = ["tool", "run", "--isolated", "--from", str(built("*.whl")), package["identifier"]]
    assert package["version"] in run(UV, *words, "--version").stdout
    words += [argument["value"] for argument in package["packageArguments"]]
    environ = os.environ | {each["name"]: each["placeholder"] for each in package["environmentVariables"]}
    server = StdioServerParameters(command=UV, args=words, env=environ | {"W3BS_DESKTOP_HOME": str(tmp_path)})

    async def session():
        async with Client(server) as client:
            return await error_of(client, "list", action="windows")

    assert "`w3bs-desktop start`" in asyncio.run(session())
