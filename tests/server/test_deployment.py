"""The container's files, and the manual's recipes for following a cloud folder or a web site."""

import json
import os
import re
import shlex
import socket
import subprocess
from pathlib import Path

import pytest
import yaml
from support import ROOT
from support.processes import running
from support.real_servers import free_port, program
from support.scripted import Scripted
from support.served import documents, found, served, until

from autohop.server import app, keeper, listener


def test_the_containers_command_serves_the_folder_and_keeps_to_its_volumes(cli, monkeypatch):
    lines = re.findall(r"(?m)^([A-Z]+) (.*)", (ROOT / "Containerfile").read_text())
    image = dict(lines)
    [service] = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"].values()
    copied = {name for kind, rest in lines if kind == "COPY" for name in rest.split()[:-1]}
    assert copied == set(re.findall(r"(?m)^!(.*)", (ROOT / ".dockerignore").read_text()))
    assert all((ROOT / name).exists() for name in copied) and int(image["USER"]) > 0
    variables = dict(each.split("=") for each in shlex.split(image["ENV"]))
    kept = {each.partition(":")[2] for each in service["volumes"][1:]}
    assert {f"/{each.split('/')[1]}" for each in variables.values()} == kept

    policies = []
    monkeypatch.setattr(app, "create", lambda _, policy, __: policies.append(policy))
    monkeypatch.setattr(listener, "run", lambda *_: None)
    monkeypatch.setenv("AUTOHOP_INDEX", f".{variables['AUTOHOP_INDEX']}")
    own = {"/documents": documents(), "${SERVER_NAME:-localhost}": "docs.example.org"}
    words = [own.get(each, each) for each in json.loads(image["ENTRYPOINT"]) + service["command"]]
    command = [*words[1:], "--model", "openai:m", "--embedder", "none", "--port", 0]
    assert "needs a key" in cli(*command).stderr
    monkeypatch.setenv("AUTOHOP_SERVER_KEY", "sesame")
    assert cli(*command, "--host", "127.0.0.1").returncode == 0
    assert "docs.example.org" in policies[0].hosts


def is_listening(port):
    with socket.socket() as connection:
        return connection.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.posix
@pytest.mark.parametrize(("protocol", "tool"), [("webdav", "rclone"), ("http", "wget")])
def test_a_recipe_follows_what_is_added_changed_and_removed(write, monkeypatch, protocol, tool):
    program(tool)
    monkeypatch.setattr(keeper, "REST_FACTOR", 0)
    port = free_port()
    address, manual = f"127.0.0.1:{port}", (ROOT / "docs/teams.md").read_text("utf-8")
    recipe = next(each for each in re.findall(r"(?s)```sh\n(.*?)```", manual) if tool in each)
    recipe = recipe.replace("/srv/docs", "docs").replace("https://intranet.example.org", address)
    remote = {"RCLONE_CONFIG_CLOUD_TYPE": "webdav", "RCLONE_CONFIG_CLOUD_URL": f"http://{address}"}
    variables = os.environ | remote | {"no_proxy": "127.0.0.1", "RCLONE_LOW_LEVEL_RETRIES": "1"}
    top = "remote/Handbook" if tool == "rclone" else "remote/wiki"
    write(f"{top}/pets.html", "<p>The otter is Tarka.")
    old = write(f"{top}/old/birds.html", "<p>A heron.")
    write("remote/outside.html", "<p>A stoat.")

    def follow(client):
        subprocess.run(["sh", "-c", recipe], env=variables, capture_output=True)
        return [word for word in ("Tarka", "Mijbil", "heron", "stoat") if found(client, word)]

    command = [program("rclone"), "serve", protocol, "remote", "--addr", address]
    with served(Scripted()) as client:
        with running([*command, "--dir-cache-time", "0"]):
            until(lambda: is_listening(port))
            assert follow(client) == ["Tarka", "heron"]
            Path(top, "pets.html").write_text("<p>The otter is Mijbil.")
            old.unlink()
            assert follow(client) == ["Mijbil"]
        assert follow(client) == ["Mijbil"]
