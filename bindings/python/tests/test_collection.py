"""What a session holds of the host's objects is collected with it."""

import gc
import weakref

import montane


def test_a_host_exception_does_not_keep_its_session_alive():
    def fail():
        raise KeyError

    with montane.Monty() as pool, pool.checkout() as session:
        session.feed_start("try: fail()\nexcept KeyError: wait()", external_lookup={"fail": fail}).resume_auto()
    reference = weakref.ref(session)
    del session
    gc.collect()
    assert reference() is None
