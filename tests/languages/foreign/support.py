from itertools import chain


def callers(navigator, name):
    return [row.scope for row in chain.from_iterable(navigator.callers(navigator.find(name)[0]))]


def unused(navigator):
    return [row.name for row in chain.from_iterable(navigator.unused())]


def outline(navigator, path):
    return [f"{entry.row.kind} {entry.row.symbol}" for entry in navigator.outline(path)]


def places(rows):
    return [f"{row.path}:{row.line}{'' if row.exact else '?'}" for row in rows]


def definitions(navigator, target):
    return places(navigator.definitions_of(navigator.find(target)))


def references(navigator, target):
    return places(chain.from_iterable(navigator.references(navigator.find(target)[0])))
