# Before protocol 3, bytes are pickled as a call of _codecs.encode.
import pickle

for protocol in range(3):
    print(pickle.dumps(b"a\xff", protocol))
