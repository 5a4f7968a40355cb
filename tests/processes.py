"""Processes that never outlive their test."""

import subprocess
from contextlib import contextmanager


@contextmanager
def running(command, **options):
    """`Popen` alone would wait for ever for a server that a failed test never came to stop."""
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()
