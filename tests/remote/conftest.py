import pytest

from chunkmill.extract.engines import chat, service


@pytest.fixture(autouse=True)
def no_real_key_and_short_waits(monkeypatch):
    for variable in chat.KEY_VARIABLES:
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr(service, "WAITS", (0.01,) * len(service.WAITS))
