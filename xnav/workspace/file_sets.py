"""Large sets of a tree's files, and how near one file lies to another."""

from collections.abc import Collection, Iterable, Iterator


class Visible(Collection[str]):
    """A set of files as a bitmap, since a query on Linux holds ten thousand sets of three thousand files."""

    __slots__ = ("_bitmap", "_bits", "_numbered", "mask")

    def __init__(self, mask: int, bits: dict[str, int], numbered: list[str]) -> None:
        self.mask = mask
        self._bits = bits
        self._numbered = numbered
        self._bitmap = mask.to_bytes((mask.bit_length() + 7) // 8, "little")

    def __contains__(self, path: object) -> bool:
        try:
            bit = self._bits[path]  # type: ignore[index]
            return self._bitmap[bit >> 3] >> (bit & 7) & 1 == 1
        except LookupError:
            return False

    def __iter__(self) -> Iterator[str]:
        digits = bin(self.mask)[:1:-1]
        bit = -1
        while (bit := digits.find("1", bit + 1)) >= 0:
            yield self._numbered[bit]

    def __len__(self) -> int:
        return self.mask.bit_count()

    def among(self, group: "FileGroup") -> list[str]:
        """The files that are also in a group, in path order."""
        numbered, bits = self._numbered, self._bits
        if group.known < len(numbered):
            fresh = numbered[group.known :] if len(numbered) - group.known < len(group.paths) else group.paths
            for path in group.paths.intersection(fresh):
                group.mask |= 1 << bits[path] if path in bits else 0
            group.known = len(numbered)
        shared = self.mask & group.mask
        return sorted(Visible(shared, bits, numbered)) if shared else []


class FileGroup:
    """Files that are looked for in many visible sets of one graph."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = frozenset(paths)
        self.mask = self.known = 0


def outwards(paths: Iterable[str], near: str) -> list[str]:
    """In path order, or with the files that lie nearest to one first."""
    return sorted(paths, key=lambda path: (-closeness(path, near), path)) if near else sorted(paths)


def nearest(paths: Collection[str], near: str) -> str | None:
    """The first of `outwards`. It lies in the innermost folder around `near` that holds any."""
    folder = near
    while folder:
        folder = parent_folder(folder)
        if inside := [path for path in paths if path.startswith(folder)]:
            return outwards(inside, near)[0]
    return None


def parent_folder(path: str) -> str:
    """Of a file, or of a folder that ends in a slash. It ends in a slash too, but for the root, which is empty."""
    return path[: path.rfind("/", 0, -1) + 1]


def closeness(one: str, other: str) -> int:
    """How many leading folders two paths share; more still if they are the same file, or a header and its source."""
    shared = 0
    left, right = one.split("/"), other.split("/")
    for a, b in zip(left[:-1], right[:-1], strict=False):
        if a != b:
            break
        shared += 2
    return shared + (left[-1].partition(".")[0] == right[-1].partition(".")[0]) + 100 * (one == other)
