"""Which device a model runs on. A stand-in plays the GPU, over the real engines on the CPU."""

import importlib
import sys

import ctranslate2
import pytest

import autohop
from autohop import defaults
from autohop.errors import ModelError
from autohop.models.local import engine
from autohop.models.local.bert import BertEmbedder
from autohop.models.local.t5 import T5Model
from autohop.models.model import Message, Request

NO_CUBLAS = "Library libcublas.so.12 is not found or cannot be loaded"


class WithoutCublas:
    """It loads, as the real one does, and fails at its first work."""

    def forward_batch(self, *_, **__):
        raise RuntimeError(NO_CUBLAS)


@pytest.fixture
def gpu(monkeypatch):
    def install(works):
        def on_cpu(real):
            def load(folder, device, **threads):
                devices.append(device)
                if device == "cuda" and not works:
                    return WithoutCublas()
                return real(folder, device="cpu", **threads)

            return load

        devices = []
        monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
        for name in ("Encoder", "Translator"):
            monkeypatch.setattr(ctranslate2, name, on_cpu(getattr(ctranslate2, name)))
        return devices

    importlib.reload(engine)  # It remembers a GPU that failed, for the rest of the process.
    yield install
    importlib.reload(engine)


def test_a_gpu_that_works_is_taken(gpu, caplog):
    devices = gpu(works=True)
    BertEmbedder(defaults.EMBEDDER)
    list(T5Model(defaults.BASE_MODEL).stream(Request((Message("user", "Hello"),), 1)))
    assert (devices, caplog.messages) == (["cuda", "cuda"], [])


def test_a_gpu_without_cublas_is_left_with_one_note(gpu, caplog):
    devices = gpu(works=False)
    for _ in range(2):
        BertEmbedder(defaults.EMBEDDER)
    [note] = caplog.messages
    assert "running on the CPU" in note and NO_CUBLAS in note
    assert devices == ["cuda", "cpu", "cpu"]


@pytest.mark.parametrize(("device", "cause"), [("cuda", NO_CUBLAS), ("gpu", "is cpu or cuda")])
def test_a_forced_device_that_cannot_be_used_is_an_error(gpu, monkeypatch, device, cause):
    devices = gpu(works=False)
    monkeypatch.setenv("AUTOHOP_DEVICE", device)
    with pytest.raises(autohop.AutohopError, match=cause):
        BertEmbedder(defaults.EMBEDDER)
    assert "cpu" not in devices


def test_a_forced_cpu_leaves_the_gpu_alone(gpu, monkeypatch):
    devices = gpu(works=True)
    monkeypatch.setenv("AUTOHOP_DEVICE", "cpu")
    BertEmbedder(defaults.EMBEDDER)
    assert devices == ["cpu"]


def test_cuda_with_no_gpu_is_one_line(cli_process, example):
    result = cli_process("index", example, AUTOHOP_DEVICE="cuda", CUDA_VISIBLE_DEVICES="-1")
    [line] = result.stderr.splitlines()
    assert (result.returncode, "the GPU can't be used" in line, "CUDA" in line) == (1, True, True)


@pytest.mark.parametrize("module", ["t5", "bert"])
@pytest.mark.parametrize("failure", ["FileNotFoundError", "ImportError"])
def test_windows_is_told_of_the_runtime_that_it_lacks(monkeypatch, write, failure, module):
    """`ctypes` raises the first for a DLL whose own DLLs are missing, and Python the second."""
    monkeypatch.syspath_prepend(write("broken/ctranslate2.py", f"raise {failure}('DLL')").parent)
    for name in "ctranslate2", "autohop.models.local.ct2", f"autohop.models.local.{module}":
        monkeypatch.delitem(sys.modules, name, raising=False)
    with monkeypatch.context() as windows, pytest.raises(ModelError, match=r"Visual C\+\+ runtime"):
        windows.setattr(sys, "platform", "win32")
        importlib.import_module(f"autohop.models.local.{module}")
