"""A revision as overlays on the work tree, so that it shares the index for every file that the two have alike."""

import errno
import os
from collections import ChainMap
from collections.abc import Collection, Iterable, Mapping
from itertools import chain

from xnav.indexing.progress import Reporter
from xnav.indexing.view import View
from xnav.languages.registry import language_of
from xnav.workspace.file_kinds import folded_name
from xnav.workspace.file_source import FileSource
from xnav.workspace.git.diffs import ON_DISK, STAGED, Content
from xnav.workspace.git.links import Link, real_path
from xnav.workspace.git.objects import ObjectReader
from xnav.workspace.git.revisions import Differences, Revision, differences_from_disk, read_content
from xnav.workspace.text import Unreadable, source_text


class RevisionFiles:
    """The files of one revision.

    With a `focus`, only those files and what they include are the revision's, and the rest stay the work tree's.
    That is enough to say what they declare, and costs the same however old the revision is.
    """

    def __init__(
        self,
        source: FileSource,
        revision: Revision,
        focus: Collection[str] | None = None,
        related: "RevisionFiles | None" = None,
    ) -> None:
        """What `related` has learnt from git is not asked again."""
        self.revision = revision
        self._source = source
        self.focus = focus
        self._differences: Differences | None = None
        if related and related.revision.base == revision.base:
            self._differences = related._differences
        self._texts: dict[tuple[str, Content], bytes | None] = dict(related._texts) if related else {}
        self._disk_version: int | None = related._disk_version if related else None

    @property
    def differences(self) -> Differences:
        if self._differences is None:
            self._differences = differences_from_disk(self._source.root, self.revision.base)
        return self._differences

    def locate(self, path: str) -> tuple[str, Content]:
        """Where a path leads through the revision's links, and what a checkout would put there."""
        replaced = self._replaced
        real = real_path(self._source.root, path, replaced)
        return real, replaced.get(real, ON_DISK)

    def has_code_as_on_disk(self, saved: View) -> bool:
        """Whether it lacks nothing but untracked files that are not indexed."""
        return not (self._replaced or self.differences.missing_submodules or self._contents(saved))

    def overlays(self, saved: View, reporter: Reporter) -> tuple[dict[str, bytes | None], dict[str, str]]:
        """The text of each indexed file that may differ from the disk, and the revision's links to indexed files.

        The text is None for a file that the revision lacks.
        """
        if self._disk_version not in (None, saved.snapshot.version):
            self._differences = None
        self._disk_version = saved.snapshot.version
        contents = self._contents(saved)
        aliases = self._aliases(saved, contents)
        contents |= dict.fromkeys(aliases.keys() & contents.keys())
        for submodule in self.differences.missing_submodules if self.focus is None else ():
            reporter.notice(
                f"the submodule {submodule} is as on disk: its commit in {self.revision.name} is not at hand"
            )
        encoding = saved.snapshot.listing.settings.encoding
        earlier, self._texts = self._texts, {}
        with ObjectReader() as objects:

            def text_of(path: str) -> bytes | None:
                key = path, contents[path]
                if key not in self._texts:
                    reporter.report("scan", len(self._texts), len(contents))
                    self._texts[key] = earlier[key] if key in earlier else self._text_or_none(*key, encoding, objects)
                return self._texts[key]

            if self.focus is None or contents.keys() <= set(self.focus):
                return {path: text_of(path) for path in contents}, aliases
            reached = _IncludeWalk(saved, contents)
            pending = [*self.focus, *(path for _, path in aliases.items() - saved.snapshot.listing.aliases.items())]
            while pending:
                path = pending.pop()
                pending += reached.newly_included(path, text_of(path) if path in contents else None)
            return {path: text_of(path) for path in reached.paths if path in contents}, aliases

    def read(self, path: str, encoding: str) -> bytes:
        """The text of any file of the revision, indexed or not. It may be called from any thread."""
        real = self.locate(path)[0]
        with ObjectReader() as objects:
            data = read_content(self._source.root, real, self._content(real, objects), objects)
        if data is None:
            raise Unreadable(path, f"no such file in {self.revision.name}", errno.ENOENT)
        return source_text(path, data, encoding)

    @property
    def _replaced(self) -> Mapping[str, Content]:
        return ChainMap(self.revision.replaced, self.differences.files)  # type: ignore[arg-type]  # It is only read.

    def _aliases(self, saved: View, contents: dict[str, Content]) -> dict[str, str]:
        """A link that leads nowhere on disk is among the snapshot's problems. In the revision it may lead on."""
        replaced, listing = self._replaced, saved.snapshot.listing
        links = [path for path, content in contents.items() if isinstance(content, Link)]
        links += [path for path in (*listing.aliases, *saved.snapshot.problems) if path not in replaced]
        links = [path for path in links if not path.endswith("/")]
        aliases = self._folder_links(saved)
        for link in links:
            target = real_path(self._source.root, link, replaced)
            if target != link and contents.get(target, ON_DISK if target in saved.slots else None) is not None:
                aliases[link] = target
            elif link in listing.aliases and link not in replaced:
                aliases[link] = listing.aliases[link]  # Two links to one file outside the tree.
        return aliases

    def _folder_links(self, saved: View) -> dict[str, str]:
        replaced = self._replaced
        found = {
            link: folder for link, folder in saved.aliases.items() if link[-1] == "/" and link[:-1] not in replaced
        }
        for link in (path for path, content in replaced.items() if isinstance(content, Link)):
            folder = os.path.join(real_path(self._source.root, link, replaced), "")
            if any(path.startswith(folder) for path in chain(replaced, saved.slots)):
                found[link + "/"] = folder
        return found

    def _content(self, path: str, objects: ObjectReader) -> Content:
        base, replaced = self.revision.base, self.revision.replaced
        if path in replaced:
            return replaced[path]
        if os.path.isabs(path) or base == ON_DISK:
            return ON_DISK
        if base != STAGED and (found := objects.file_at(self._source.root, base, path)):
            return found[1]
        files, tracked, _ = self.differences
        return files.get(path, ON_DISK if tracked is None or path in tracked else None)

    def _contents(self, saved: View) -> dict[str, Content]:
        tracked = self.differences.tracked
        contents: dict[str, Content] = {}
        if tracked is not None:
            contents = dict.fromkeys(path for path in saved.slots if path not in tracked and not os.path.isabs(path))
        contents |= self._replaced
        elsewhere = [path for path, content in contents.items() if content is not None and path not in saved.slots]
        admitted = set(self._source.would_index(elsewhere, saved.snapshot.listing.settings))
        return {path: content for path, content in contents.items() if path in saved.slots or path in admitted}

    def _text_or_none(self, path: str, content: Content, encoding: str, objects: ObjectReader) -> bytes | None:
        try:
            if isinstance(content, Link):
                return self.read(path, encoding)
            data = read_content(self._source.root, path, content, objects)
            return None if data is None else source_text(path, data, encoding)
        except Unreadable:
            # The index passes over such a file on disk too.
            return None


class _IncludeWalk:
    """Finds the files that some others may include. It may find too many, which only costs reading them."""

    def __init__(self, saved: View, differing: Iterable[str]) -> None:
        self.paths: set[str] = set()
        self._saved = saved
        self._differing = set(differing)
        self._only_in_revision: dict[str, list[str]] = {}
        for path in self._differing.difference(saved.slots):
            self._only_in_revision.setdefault(folded_name(path), []).append(path)

    def newly_included(self, path: str, text: bytes | None) -> list[str]:
        """What a file includes, unless it has been visited. `text` is the revision's, if that differs."""
        if path in self.paths:
            return []
        self.paths.add(path)
        saved = self._saved
        if path in self._differing:
            includes = language_of(path).scan(text).includes if text else []
            found = [target for each in includes for target in saved.include_search.resolve(path, each[0])]
        elif path in saved.slots:
            includes = saved.spelled_includes(path) if self._only_in_revision else []
            found = [saved.snapshot.paths[slot] for slot in saved.snapshot.included(saved.slots[path])]
        else:
            return []
        return found + [other for each in includes for other in self._only_in_revision.get(folded_name(each[0]), ())]
