"""When a process that answers questions looks for garbage."""

import gc


def collect_mostly_the_young() -> None:
    """Each function that is read leaves a cycle behind. Collected young, its memory is reused while it is still cached.

    What lives longer is millions of objects and little garbage. Looking there as often as usual costs a fifth more.
    """
    gc.set_threshold(10_000, 1_000, 1_000)
