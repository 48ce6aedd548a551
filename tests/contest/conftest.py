import pytest

from dicenight.kernel.compiler import as_python
from dicenight.plugin import Compiled


@pytest.fixture
def uncompiled(monkeypatch):
    """Kernels run as plain Python, which spares the seconds that compiling takes."""

    def as_plain_python(kernel, *arguments):
        return kernel.__wrapped__(*as_python(arguments))

    monkeypatch.setattr(Compiled, "__call__", as_plain_python)
