"""What happens around every question: a damaged index is rebuilt, and new results are stored."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial, wraps
from itertools import islice
from types import FunctionType
from typing import Any, TypeVar

from xnav.model import Cancelled, XnavError
from xnav.queries.analysis import Analysis

Questions = TypeVar("Questions", bound=type)
Method = TypeVar("Method", bound=Callable[..., Any])


def guarded(questions: Questions) -> Questions:
    """For a class whose objects have an `_analysis`. It applies to each public method and property."""
    for name, member in list(vars(questions).items()):
        if name.startswith("_") or hasattr(member, "is_unguarded"):
            continue
        if isinstance(member, FunctionType):
            setattr(questions, name, _guarded(member))
        elif isinstance(member, cached_property):
            member.func = _guarded(member.func)
        elif isinstance(member, property) and member.fget:
            setattr(questions, name, property(_guarded(member.fget), doc=member.__doc__))
    return questions


def unguarded(method: Method) -> Method:
    """For a method that needs no index, and so may be called on any thread."""
    method.is_unguarded = True  # type: ignore[attr-defined]
    return method


def _guarded(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def question(self: Any, *arguments: Any, **options: Any) -> Any:
        ask = partial(method, self, *arguments, **options)
        answer = _answer(self._analysis, ask)
        if isinstance(answer, Iterator):
            return _streamed(self._analysis, ask, answer)
        _answer(self._analysis, self._analysis.index.flush)
        return answer

    return question


def _answer(analysis: Analysis, ask: Callable[[], Any], before_again: Callable[[], None] = lambda: None) -> Any:
    def start_again() -> None:
        analysis.forget()
        before_again()

    try:
        return analysis.index.recovering(ask, start_again)
    except (XnavError, Cancelled):
        raise
    except BaseException:
        # It may have struck in the middle of a rule, and left a half-made conclusion behind.
        analysis.forget()
        raise


def _streamed(analysis: Analysis, ask: Callable[[], Iterator[Any]], items: Iterator[Any]) -> Iterator[Any]:
    """A new index gives the same answer, so after a rebuild the items that were given are passed over."""
    given = 0

    def resume() -> None:
        nonlocal items
        items = islice(filter(None, ask()), given, None)

    while (item := _answer(analysis, lambda: next(items, None), resume)) is not None:
        if item:
            given += 1
            yield item
    _answer(analysis, analysis.index.flush)
