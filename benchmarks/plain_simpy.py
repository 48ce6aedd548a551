"""The speed baseline: a Bunco night as a SimPy user would first write it. Prints rolls a second."""

import random
import time

import simpy

rolls = 0


def player(env, head, seat, dice, totals, bell, target):
    global rolls
    while True:
        with dice.request() as turn:
            yield turn
            if bell.triggered:
                return
            points = 1
            while points:
                for _ in range(3):
                    yield env.timeout(random.lognormvariate(0, 0.3))
                faces = [random.randint(1, 6) for _ in range(3)]
                points = (
                    (21 if faces[0] == target else 5)
                    if len(set(faces)) == 1
                    else faces.count(target)
                )
                rolls += 1
                totals[seat % 2] += points
                if head and totals[seat % 2] >= 21:
                    bell.succeed()
                    return


start = time.process_time()
env = simpy.Environment()
for number in range(24 * 50):
    bell = env.event()
    for table in range(3):
        dice, totals = simpy.Resource(env), [0, 0]
        for seat in range(4):
            env.process(player(env, table == 0, seat, dice, totals, bell, number % 6 + 1))
    env.run()
print(rolls / (time.process_time() - start))
