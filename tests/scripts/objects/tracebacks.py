import re
import sys
import traceback


def report(action):
    try:
        action()
    except BaseException:
        text = traceback.format_exc()
        print(re.sub(r'File ".*?"| \(\S*keyword.py\)', 'File', text))


def divide(a, b):
    return (a  +  1) // b


def lookup(table):
    value = table['a']['é界'][0]
    return value


def spread():
    print(1, divide(
        1,
        # nothing
        0,
    ), 2)


def long():
    return sum([
        1,
        2,
        3,
        4,
        None,
    ])


def chained():
    try:
        try:
            lookup({'a': {}})
        except KeyError as error:
            raise ValueError('two\nlines') from error
    finally:
        error = TypeError()
        error.add_note('a\nnote')
        raise error


def deep(n):
    return deep(n - 1) if n else [].pop()


def grouped():
    try:
        divide(1, 0)
    except Exception as error:
        inner = ExceptionGroup('inner', [KeyError(n) for n in range(17)])
        raise ExceptionGroup('outer', [error, inner]) from None


class Account:
    def __init__(self):
        self.balance = 0

    def read(self):
        return balance


def misspelt(length):
    return lenght


for action in (lambda: divide(1, 0), spread, long, chained, lambda: deep(9), grouped, Account().read,
               lambda: Account().balanse, lambda: misspelt(1), lambda: json, lambda: compile('x = (1 +\n  2 3', 'f', 'exec'),
               lambda: exec('from keyword import kwlis')):
    report(action)


def caller():
    frame = sys._getframe()
    local = 1
    return frame.f_code.co_name, frame.f_lineno, frame.f_back.f_code.co_name, frame.f_locals['local']


print(caller(), [(entry.name, entry.line) for entry in traceback.extract_stack(limit=1)])
try:
    spread()
except ZeroDivisionError as error:
    print([(entry.name, entry.lineno) for entry in traceback.extract_tb(error.__traceback__)])
    print(traceback.format_exception_only(error))
