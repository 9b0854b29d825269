#!/usr/bin/env python3
"""Measures `ferromars-server` on the loopback address: what a challenge takes beside `hill submit`,
and how fast the standings are read while challenges are played. It needs Linux, and wrk.
"""

import argparse
import http.client
import itertools
import json
import re
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event
from typing import Any

PLAYERS = 50
TURNS = 5


class Server:
    def __init__(self, ferromars: Path, hill: Path, tokens: list[str]) -> None:
        options = ["--listen", "127.0.0.1:0", "--entries-per-day", "60000"]
        command = [f"{ferromars}-server", str(hill), *options]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        assert self.process.stdout
        self.address = self.process.stdout.readline().split("/")[2]
        self.tokens = tokens

    def ask(self, path: str, player: int = 0, source: bytes | None = None) -> Any:
        connection = http.client.HTTPConnection(self.address)
        headers = {"Authorization": f"Bearer {self.tokens[player]}"}
        connection.request("POST" if source else "GET", f"/api/{path}", source, headers)
        return json.load(connection.getresponse())

    def wait_for_a_queue_of(self, length: int) -> None:
        while self.ask("hills/served/queue")["total"] > length:
            time.sleep(0.005)

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024


def run(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def compare(ferromars: Path, server: Server, folder: Path, files: list[Path]) -> None:
    """The same challenges go to both hills, in turns, and by hand in the server's order."""
    size = min(PLAYERS, len(files) // TURNS)
    for turn in range(TURNS):
        start = time.perf_counter()
        sent = {}
        for player, file in enumerate(files[turn * size : (turn + 1) * size]):
            reply = server.ask("challenges", player, file.read_bytes())
            sent[reply.get("id", "refused")] = [file, "--player", f"P{player}"]
        server.wait_for_a_queue_of(0)
        served = time.perf_counter() - start

        history = json.loads(run(ferromars, "hill", "history", folder / "served", "--format=json"))
        played = [sent[it["challenge"]] for it in history["history"] if it.get("challenge") in sent]
        start = time.perf_counter()
        for arguments in played:
            run(ferromars, "hill", "submit", folder / "by-hand", *arguments)
        by_hand = time.perf_counter() - start
        each = 1000 * served / len(played)
        print(f"a challenge takes {each:.1f} ms: {served / by_hand:.2f} of its time by hand")

    def standings(hill: str) -> list[tuple[str, float]]:
        report = json.loads(run(ferromars, "hill", "show", folder / hill, "--format", "json"))
        return [(row["name"], row["score"]) for row in report["standings"]]

    assert standings("served") == standings("by-hand")


def read_under_load(server: Server, files: list[Path], seconds: int) -> None:
    is_over = Event()

    def keep_the_queue_busy() -> None:
        for number, file in enumerate(itertools.cycle(files)):
            source = file.read_bytes() + f"\n; {number}\n".encode()
            server.ask("challenges", number % PLAYERS, source)
            server.wait_for_a_queue_of(20)
            if is_over.is_set():
                return

    with ThreadPoolExecutor() as pool:
        sending = pool.submit(keep_the_queue_busy)
        try:
            for path in ("api/hills/served", "hills/served/"):
                before = server.ask("hills/served/history")["total"]
                address = f"http://{server.address}/{path}"
                report = run("wrk", "-t1", "-c32", f"-d{seconds}s", "--latency", address)
                assert "Non-2xx" not in report and "Socket errors" not in report, report
                played = server.ask("hills/served/history")["total"] - before
                [rate] = re.findall(r"Requests/sec:\s*(\d+)", report)
                [latency] = re.findall(r" 99%\s*(\S+)", report)
                print(f"/{path}: {rate} reads a second, 99% within {latency}; {played} challenges")
        finally:
            is_over.set()
        sending.result()
    print(f"peak memory: {server.peak_megabytes():.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ferromars", type=Path, help="with ferromars-server beside it")
    parser.add_argument("warriors", type=Path, help="a folder of a hundred or more")
    parser.add_argument("--rules", required=True)
    parser.add_argument("--challenges", type=int, default=250, help="how many to compare")
    parser.add_argument("--seconds", type=int, default=15, help="of reading, for each address")
    options = parser.parse_args()
    files = sorted(options.warriors.glob("*.red"))
    founders, challengers = files[:20], files[20:]

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        hill = folder / "served"
        rules = ["--rules", options.rules, "--per-player", 20]
        run(options.ferromars, "hill", "create", hill, *founders, *rules)
        shutil.copytree(hill, folder / "by-hand")
        tokens = []
        for player in range(PLAYERS):
            invited = run(options.ferromars, "hill", "invite", hill, f"P{player}")
            tokens += re.findall(r"fm_\w+", invited)
        server = Server(options.ferromars, hill, tokens)
        try:
            compare(options.ferromars, server, folder, challengers[: options.challenges])
            read_under_load(server, challengers, options.seconds)
        finally:
            server.process.kill()


if __name__ == "__main__":
    main()
