"""Servers on loopback, for the length of a test."""

import contextlib
import os
import subprocess
import threading

import httpx
import uvicorn

from allennlp_slu.commands.serve import _bound
from allennlp_slu.serving.app import create_app


def _client(url):
    return httpx.Client(base_url=url, timeout=60, trust_env=False)


@contextlib.contextmanager
def in_a_thread(answerer, token=None):
    server = uvicorn.Server(uvicorn.Config(create_app(answerer, token), log_config=None))
    with _bound("127.0.0.1", 0) as listener:
        listener.listen()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            with _client(url) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join(60)


@contextlib.contextmanager
def in_a_process(python, model, **environment):
    """The real command."""
    command = [python, "-I", "-m", "allennlp_slu", "serve", model, "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | environment, **pipes) as process:
        try:
            line = process.stdout.readline()
            assert line.startswith("Serving on http://127.0.0.1:"), process.stderr.read()
            with _client(line.split()[-1]) as client:
                yield process, client
        finally:
            process.kill()
