"""How questions share the one thread that talks to the Navigator."""

import asyncio
import threading
import time

import pytest

from xnav.model import XnavError
from xnav.tui.state.navigator_thread import NavigatorThread, Priority


@pytest.fixture
def play(make_tree):
    def run(story):
        async def with_thread():
            thread = NavigatorThread(str(make_tree({})), lambda _: None, lambda _: None)
            thread.start()
            try:
                return await asyncio.wait_for(story(thread), 60)
            finally:
                thread.close()

        return asyncio.run(with_thread())

    return run


def work_until(navigator, stop):
    while not stop.is_set():
        navigator.checkpoint()
        time.sleep(0.001)


def test_a_batch_arrives_and_a_key_is_answered_while_a_long_question_goes_on(play):
    stop = threading.Event()

    def produce(navigator):
        yield ["first"]
        work_until(navigator, stop)
        yield ["last"]

    async def story(thread):
        batches = thread.stream(produce)
        seen = [await anext(batches), await thread.ask(lambda _: "key")]
        stop.set()
        return seen + [some async for some in batches]

    assert play(story) == [[["first"]], "key", [["last"]]]


def test_cancelling_a_long_question_frees_the_thread_for_the_next(play):
    async def story(thread):
        endless = thread.ask(lambda navigator: work_until(navigator, threading.Event()), Priority.LIST)
        await thread.ask(lambda _: None)
        later = thread.ask(lambda _: "later", Priority.IDLE)
        await thread.ask(lambda _: None)
        has_overtaken = later.done()
        endless.cancel()
        return has_overtaken, await later

    assert play(story) == (False, "later")


def test_the_rows_before_an_error_are_not_lost(play):
    seen = []

    def produce(_):
        yield ["row"]
        raise XnavError("gone")

    async def story(thread):
        async for batches in thread.stream(produce):
            seen.extend(batches)

    with pytest.raises(XnavError, match="gone"):
        play(story)
    assert seen == [["row"]]
