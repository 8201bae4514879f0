import sys


class Manager:
    def __init__(self, name, swallow=False):
        self.name, self.swallow = name, swallow

    def __enter__(self):
        return self.name

    def __exit__(self, kind, error, traceback):
        print('exit', self.name, kind, repr(sys.exception()))
        return self.swallow


def leave(how):
    result = 'before'
    for i in range(2):
        try:
            with Manager('a') as a, Manager('b', how == 'swallow'):
                if how == 'break':
                    break
                if how == 'continue':
                    continue
                if how == 'return':
                    return result
                if how != 'fall':
                    raise KeyError(how)
        except KeyError as error:
            print('caught', a, error)
        else:
            print('else')
        finally:
            result = 'after'
            print('finally', i, sys.exception())
    else:
        return 'exhausted'
    return result


for how in 'break', 'continue', 'return', 'raise', 'swallow', 'fall':
    print(how, leave(how))


def unbound(flag):
    if flag:
        x = 1
    for _ in range(2):
        try:
            print(x)
            del x
        except UnboundLocalError as error:
            print(error)
    try:
        error
    except NameError as gone:
        print(gone)


unbound(True)
unbound(False)

try:
    try:
        raise ValueError('first')
    finally:
        try:
            raise TypeError('second')
        except TypeError as error:
            print(repr(error.__context__))
except ValueError as error:
    print(repr(error), error.__context__)

try:
    try:
        raise ExceptionGroup('all', [ValueError(1), TypeError(2), KeyError(3)])
    except* ValueError as group:
        print(repr(group))
    except* TypeError:
        raise
except ExceptionGroup as left:
    print(repr(left))


def unstarted():
    try:
        yield
    except KeyError:
        print('not reached')


try:
    unstarted().throw(KeyError('early'))
except KeyError as error:
    print(repr(error))
