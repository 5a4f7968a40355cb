"""The command, run in this process as if in one of its own, which saves seconds of imports."""

import io
import logging
import signal
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from subprocess import CompletedProcess

import pytest

from autohop.cli import main


def run(*arguments, **variables):
    words, status = ["autohop", *map(str, arguments)], 0
    out, err = io.StringIO(), io.StringIO()
    on_interrupt, modules = signal.getsignal(signal.SIGINT), set(sys.modules)
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(out), redirect_stderr(err):
        patch.setattr(sys, "argv", words)
        patch.setattr(sys, "path", [*sys.path])
        patch.setattr(logging.getLogger("autohop"), "handlers", [])
        patch.setattr(logging.getLogger("autohop"), "propagate", True)
        patch.setattr(logging.getLogger("autohop.progress"), "level", logging.NOTSET)
        for name, value in variables.items():
            patch.setenv(name, value)
        try:
            main.main()
        except SystemExit as exit:
            status = exit.code or 0
        finally:
            signal.signal(signal.SIGINT, on_interrupt)
            # A test's own methods and retrievers, which the next run has to import afresh.
            for name in sys.modules.keys() - modules:
                if Path(f"{name}.py").exists():
                    del sys.modules[name]
    return CompletedProcess(words, status, out.getvalue(), err.getvalue())
