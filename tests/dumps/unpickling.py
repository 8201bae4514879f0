import pickle


class Waits:
    def __getstate__(self):
        return "state"

    def __setstate__(self, state):
        pause()
        self.state = state


shared = ["twice"]
first, (waits, second) = pickle.loads(pickle.dumps([shared, (Waits(), shared)]))
print(first, waits.state, first is second)
