import copy


def show(error, *names):
    print(repr(error), '|', error, '|', [getattr(error, name) for name in names])


def caught(action):
    try:
        action()
    except BaseException as error:
        return error


show(ValueError())
show(KeyError('k'))
show(KeyError('k', 2))
show(StopIteration(1, 2), 'value')
show(SystemExit(1, 2), 'code')
show(OSError(2, 'gone', 'a', None, 'b'), 'errno', 'strerror', 'filename', 'filename2', 'args')
show(OSError('plain'), 'errno')
show(BlockingIOError(11, 'wait', 5), 'characters_written', 'filename')
show(ImportError('no', name='m', path='p'), 'msg', 'name', 'path')
show(SyntaxError('bad', ('dir/f.py', 3, 4, 'text')), 'msg', 'lineno', 'offset', 'text', 'end_lineno')
show(UnicodeTranslateError('é', 0, 1, 'why'), 'object')
show(caught(lambda: 'é€'.encode('ascii')), 'encoding', 'start', 'end', 'reason')
show(caught(lambda: b'a\xff'.decode()), 'object', 'start')
show(caught(lambda: (1).nothing), 'name', 'obj')
show(caught(lambda: compile('1 + = 2\n', 'f.py', 'exec')), 'filename', 'lineno')
for action in (lambda: ValueError(x=1), lambda: UnicodeDecodeError('x'), lambda: ExceptionGroup('', []),
               lambda: ExceptionGroup('', [KeyboardInterrupt()]), lambda: ValueError().add_note(1),
               lambda: setattr(ValueError(), '__cause__', 1)):
    show(caught(action))


class Custom(OSError):
    def __init__(self, code, where):
        super().__init__(code, 'custom')
        self.where = where


class Quiet(Exception):
    def __init__(self, a, b):
        self.a = a


show(Custom(2, 'here'), 'errno', 'where', '__dict__')
show(copy.deepcopy(Quiet(1, [2])), 'args', 'a')
print(IOError is OSError, ExceptionGroup.__mro__, type(BaseExceptionGroup('', [ValueError()])))

group = ExceptionGroup('outer', [ValueError(1), ExceptionGroup('inner', [TypeError(2), ValueError(3)])])
group.add_note('noted')
print(group.split(ValueError), group.subgroup(lambda error: error.args == (2,)).__notes__, group.subgroup(KeyError))


def sort_out(error, reraise):
    try:
        raise error
    except* ValueError as values:
        print('values', repr(values))
        if reraise:
            raise
    except* TypeError:
        raise KeyError('new')


for error in group, ValueError(0), OSError(), ExceptionGroup('one', [ValueError(), OSError()]):
    for reraise in False, True:
        print(repr(caught(lambda: sort_out(error, reraise))))
