# Protocol 5 passes buffers in band or beside the pickle.
import pickle

data, beside = bytearray(b"tide"), []
print(pickle.loads(pickle.dumps([pickle.PickleBuffer(data), pickle.PickleBuffer(b"ebb")], 5)))
packed = pickle.dumps(pickle.PickleBuffer(data), 5, buffer_callback=beside.append)
data[0] = ord("s")
print(packed, bytes(pickle.loads(packed, buffers=beside)), beside[0].raw().nbytes)
beside[0].release()
try:
    beside[0].raw()
except ValueError as error:
    print(error)
