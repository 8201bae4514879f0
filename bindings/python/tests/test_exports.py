"""What the package exports."""

import montane
import pytest

# Libraries written for `pydantic_monty` 1.7 may import any of these.
MONTY_NAMES = """
    AbstractFile AbstractOS AsyncFunctionSnapshot AsyncFutureSnapshot AsyncMonty AsyncMontyRemote AsyncMontySession
    AsyncNameLookupSnapshot AsyncSnapshot CallbackFile ClassInstance ClassType CollectStreams CollectString ExcType
    ExternalException ExternalExceptionData ExternalFuture ExternalModule ExternalResult ExternalReturnValue
    ExternalSettledResult Frame FunctionSnapshot FutureSnapshot MemoryFile Monty MontyClassProxy MontyClassTypeProxy
    MontyComplete MontyConfigurationError MontyConnectError MontyConversionError MontyCrashedError MontyDisconnectError
    MontyError MontyFileHandle MontyNamedTuple MontyRefusedError MontyRuntimeError MontySession MontyShutdown
    MontyStdTypeProxy MontySyntaxError MontyTypingError MountDir NOT_HANDLED NameLookupSnapshot OSAccess OSPolicy
    OsFunction OsHandler PrintCallback RandomSeed ResourceLimits ScanEntry SourceRange StatResult SyncSnapshot
    TimeCaller TimeZone TypeCheckFormat __version__ instrument_telemetry
"""


def test_all_has_the_names_of_monty():
    assert set(MONTY_NAMES.split()) - set(montane.__all__) == set()


@pytest.mark.parametrize("name", montane.__all__)
def test_each_name_can_be_loaded(name):
    assert getattr(montane, name) is not None
