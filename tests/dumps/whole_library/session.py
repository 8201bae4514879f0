# session.dump.xz is the idle session, in format 1, that called this with the name of each of its 403 modules.
def import_everything(names):
    import contextlib
    import io

    failed = []
    for name in names:
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                vars(__import__(name, fromlist=["_"]))
        except (ImportError, LookupError):
            failed.append(name)
    return failed
