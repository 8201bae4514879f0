import _host_os


class Shelf:
    def __setitem__(self, key, value):
        self.kept = pause(value)

    def put(self, value):
        self.kept = pause(value)


shelf = Shelf()
shelf[0] = 1
put = shelf.put
put(*[2])
print(shelf.kept, _host_os.takes_images())
