import argparse
import doctest
import inspect
import io
import logging
import pickle
import sys
import threading
import traceback
import unittest
import warnings
from unittest import mock


def double(x: int, *, times=2) -> int:
    """
    >>> double(2)
    4
    """
    return x * times


print(inspect.signature(double), inspect.getsource(double).splitlines()[-1], doctest.testmod())
parser = argparse.ArgumentParser(prog='tool')
parser.add_argument('-n', type=int, default=1, help='how many')
print(parser.parse_args(['-n', '3']), parser.format_help())
logging.basicConfig(stream=sys.stdout, format='%(levelname)s %(name)s %(funcName)s:%(lineno)d %(message)s')
logging.warning('%d left', 3)
print(pickle.loads(pickle.dumps({'a': [1, 2.5, (None, b'x')], 'f': double}))['f'] is double)
with threading.Lock(), warnings.catch_warnings(record=True) as caught:
    warnings.warn('old', DeprecationWarning)
print(caught[0].message, caught[0].lineno, threading.current_thread().name)
try:
    double(None)
except TypeError:
    print(traceback.format_exc().splitlines()[-3:])


class Test(unittest.TestCase):
    def test_mock(self):
        with mock.patch.object(sys, 'platform', mock.Mock(return_value=1)) as patched:
            self.assertEqual(sys.platform(2), 1)
        patched.assert_called_once_with(2)

    def test_fails(self):
        self.assertEqual([1], [2])


print(unittest.TextTestRunner(io.StringIO()).run(unittest.defaultTestLoader.loadTestsFromTestCase(Test)))
