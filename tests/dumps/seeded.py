"""Made under the system's clock, and a policy that seeds random generators."""

import random, time

generator, start = random.Random(), time.monotonic()
first = generator.random()
pause()
print(first, generator.random())
