from pandas._libs._time import _Timestamp

ABCTimestamp = _Timestamp
