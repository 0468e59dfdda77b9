import random

from xnav.workspace.file_sets import nearest, outwards


def test_the_nearest_file_is_the_first_outwards():
    chance = random.Random(1)

    def path():
        folders = chance.choices(["a", "ab", "b"], k=chance.randrange(4))
        return chance.choice(["", "", "/"]) + "/".join([*folders, chance.choice(["a.h", "a.c", "b.c"])])

    for _ in range(2000):
        paths, near = [path() for _ in range(chance.randrange(5))], path()
        assert nearest(paths, near) == next(iter(outwards(paths, near)), None)
