"""The one table of actions. It feeds the keys, the footer, the help, the command palette and docs/keys.md.

An action's name is a promise: users' settings files refer to it.
"""

from functools import partial as bind

from xnav.tui.background import file_watching, list_filling
from xnav.tui.commands import (
    bookmarks,
    builds,
    call_paths,
    details,
    following,
    graphs,
    help_screen,
    layouts,
    lists,
    movement,
    narrowing,
    other_programs,
    pane_switching,
    pickers,
    prompts,
    renaming,
    saving,
)
from xnav.tui.keymap import Action, Table
from xnav.tui.panes.dialogs import MAX_INPUT, InputField
from xnav.tui.review import commits, opening, stepping
from xnav.tui.state.session import Session

LISTS = "list graph path"
PANES = f"source tree {LISTS}"
SCROLLS = f"{PANES} box menu"
TYPING = "prompt picker"


async def _cancel(session: Session) -> None:
    if session.dialog:
        await prompts.dismiss(session)
    elif not list_filling.stop(session):
        session.say(f"Nothing to cancel. {session.keymap.key('quit')} quits.")


async def _redraw(session: Session) -> None:
    session.terminal.redraw(everything=True)
    # A commit, or staging a file, changes nothing that is watched.
    session.navigator_thread.disk_version += 1
    await file_watching.refresh(session)


# The footer shows actions in the order of this table, as far as they fit.
# fmt: off
TABLE: Table = {
    "Names": (
        Action("follow", "enter ctrl+]", "source", following.follow, "Follow the name or #include under the cursor",
               "follow"),
        Action("open", "enter ctrl+]", f"tree {LISTS}", following.open_selection, "Go to the selected row", "go"),
        Action("references", "r", PANES, lists.references, "List references, or the names taken from an #include",
               "refs", "source tree"),
        Action("menu", ".", PANES, help_screen.menu, "Show what can be done with this name", "menu", "source"),
        Action("declaration", "d", PANES, following.declaration, "Go to the declaration"),
        Action("type", "t", "source", following.type_definition, "Go to its type"),
        Action("members", "M", PANES, lists.members, "List a class's members, with inherited ones"),
        Action("layout", "", PANES, layouts.show, "Show a type's size, offsets and holes"),
        Action("field_at_offset", "", PANES, layouts.field_at_offset, "Find a type's field at an offset"),
        Action("expand", "E", PANES, details.expand, "Show what the macro expands to"),
        Action("family", "F", PANES, lists.family, "List all that must change with it: its family's uses"),
        Action("rename", "", PANES, renaming.rename, "Rename it: review the patch, and save that"),
        Action("counterpart", "a", "source", following.counterpart, "Switch between a source file and its header"),
        Action("symbol", "s", PANES, lambda s: pickers.pick_symbol(s, "Symbol", s.go), "Jump to a symbol", "symbol",
               "source tree"),
        Action("open_file", "o", PANES, pickers.open_file, "Open a file", "file", "source"),
        Action("search", "S", PANES, pickers.search, "Search the tree with a query", "search", "source"),
        Action("back", "ctrl+o backspace ctrl+t", PANES, bind(movement.travel, direction=-1), "Go back", "back"),
        Action("forward", "ctrl+n", PANES, bind(movement.travel, direction=1), "Go forward"),
        Action("peek", "K", PANES, details.peek, "Peek: signature, comment and counts", "peek", "source"),
        Action("pin", "p", PANES, details.pin, "Pin the symbol in a colour, or unpin it"),
        Action("clear_pins", "P", PANES, lambda s: s.source.pins.clear(), "Clear all pins"),
        Action("unused", "U", PANES, lists.unused, "List unused definitions of a file, folder or the tree"),
    ),
    "Graphs": (
        Action("callers", "c", PANES, graphs.callers, "Show callers, or a variable's users", "callers", "source"),
        Action("callees", "C", PANES, graphs.callees, "Show callees"),
        Action("arguments", "", PANES, graphs.arguments, "Show what callers pass for this parameter"),
        Action("call_path", ">", PANES, call_paths.call_path, "Find a shortest call path to another function"),
        Action("next_path", "n", "path", bind(call_paths.next_path, direction=1), "Show the next call path", "next"),
        Action("previous_path", "N", "path", bind(call_paths.next_path, direction=-1), "Show the previous call path"),
        Action("via", "V", "path", call_paths.via, "Lead the call path by way of a function", "via"),
        Action("avoid", "X", "path", call_paths.avoid, "Lead the call path around the selected function", "avoid"),
        Action("derived", "D", PANES, bind(graphs.hierarchy, upward=False), "Show derived classes"),
        Action("bases", "B", PANES, bind(graphs.hierarchy, upward=True), "Show base classes"),
        Action("overrides", "O", PANES, lists.overrides, "List overrides, or the functions stored in a pointer"),
        Action("export", "ctrl+e", "graph path", saving.export_graph, "Save or copy the graph: a tree, DOT or Mermaid",
               "export"),
        Action("includes", "i", PANES, bind(graphs.inclusion, upward=False), "Show what this file includes"),
        Action("includers", "I", PANES, bind(graphs.inclusion, upward=True), "Show what includes this file"),
        Action("include_path", "", PANES, lists.include_path, "Show how this file includes a header"),
    ),
    "Lists": (
        Action("next_row", "]", PANES, bind(movement.step_through_list, direction=1),
               "Go to the list's next row"),
        Action("previous_row", "[", PANES, bind(movement.step_through_list, direction=-1),
               "Go to the list's previous row"),
        Action("unfold", "l right", f"tree {LISTS}", bind(movement.fold, opened=True), "Unfold",
               "expand", "tree graph"),
        Action("fold", "h left", f"tree {LISTS}", bind(movement.fold, opened=False), "Fold, or go to the parent",
               "fold", "graph"),
        Action("toggle_fold", "space", f"tree {LISTS}", movement.fold, "Fold or unfold"),
        Action("fold_all", "-", LISTS, bind(movement.fold_all, opened=False), "Fold everything"),
        Action("unfold_all", "+ =", LISTS, bind(movement.fold_all, opened=True),
               "Unfold every file, or one more level of a graph", "level", "graph"),
        Action("only_writes", "w", LISTS, bind(narrowing.only, role="write"), "Show only writes and mutations",
               "writes", "list"),
        Action("only_calls", "a", LISTS, bind(narrowing.only, role="call"), "Show only calls", "calls", "list"),
        Action("context", "X", "list", narrowing.toggle_context, "Show or hide the lines around each row", "context"),
        Action("only_reads", "v", LISTS, bind(narrowing.only, role="read"), "Show only reads", "reads", "list"),
        Action("hide_possible", "x", LISTS, narrowing.hide_possible, "Hide possible rows", "exact", "list graph"),
        Action("hide_tests", "t", LISTS, narrowing.hide_tests, "Hide tests", "no tests", "list graph"),
        Action("keep_to_path", "/", LISTS, narrowing.keep_to_path, "Keep to a path", "path", "list graph"),
        Action("keep_to_text", "f", LISTS, narrowing.keep_to_text, "Keep to rows with some text", "text", "list"),
        Action("show_all", "0", LISTS, narrowing.show_all, "Show all rows again"),
        Action("save_quickfix", "W", PANES, saving.save_quickfix, "Write the list to a quickfix file",
               "save patch", "source tree"),
    ),
    "Moving": (
        Action("down", "j down", SCROLLS, bind(movement.vertically, rows=1), "Move down", "scroll", "box"),
        Action("up", "k up", SCROLLS, bind(movement.vertically, rows=-1), "Move up"),
        Action("half_page_down", "ctrl+d", SCROLLS, bind(movement.vertically, pages=0.5), "Move down half a page"),
        Action("half_page_up", "ctrl+u", SCROLLS, bind(movement.vertically, pages=-0.5), "Move up half a page"),
        Action("page_down", "pagedown ctrl+f", SCROLLS, bind(movement.vertically, pages=1), "Move down a page",
               "page", "box"),
        Action("page_up", "pageup ctrl+b", SCROLLS, bind(movement.vertically, pages=-1), "Move up a page"),
        Action("top", "g", SCROLLS, bind(movement.vertically, rows=-movement.FAR), "Move to the top"),
        Action("bottom", "G", SCROLLS, bind(movement.vertically, rows=movement.FAR), "Move to the bottom"),
        Action("next_name", "l w right", "source", bind(movement.next_name, direction=1), "Move to the next name"),
        Action("previous_name", "h b left", "source", bind(movement.next_name, direction=-1),
               "Move to the previous name"),
        Action("first_name", "0 ^ home", "source", lambda s: s.source.move_to_cell(0), "Move to the line's first name"),
        Action("last_name", "$ end", "source", lambda s: s.source.move_to_cell(movement.FAR),
               "Move to the line's last name"),
        Action("scroll_right", "L", "source", lambda s: s.source.move_sideways(1), "Move half a screen to the right"),
        Action("scroll_left", "H", "source", lambda s: s.source.move_sideways(-1), "Move half a screen to the left"),
        Action("next_occurrence", "*", "source", bind(following.next_occurrence, direction=1),
               "Move to this symbol's next occurrence in the file"),
        Action("previous_occurrence", "#", "source", bind(following.next_occurrence, direction=-1),
               "Move to its previous occurrence"),
        Action("next_definition", "}", "source", bind(movement.next_definition, direction=1),
               "Move to the outline's next entry"),
        Action("previous_definition", "{", "source", bind(movement.next_definition, direction=-1),
               "Move to the outline's previous entry"),
        Action("other_end", "%", "source", movement.other_end, "Move to the matching bracket, #else or #endif"),
        Action("go_to_line", ":", PANES, movement.go_to_line, "Go to a line"),
        Action("find", "/", "source", movement.find_in_file, "Find text in this file", "find"),
        Action("find_next", "n", "source", bind(movement.find_again, direction=1), "Move to the next match"),
        Action("find_previous", "N", "source", bind(movement.find_again, direction=-1), "Move to the previous match"),
    ),
    "Panes": (
        Action("filter", "/", "tree", pane_switching.filter_tree, "Filter the tree", "filter"),
        Action("next_pane", "tab", PANES, bind(pane_switching.next_pane, direction=1), "Move to the next pane", "pane"),
        Action("previous_pane", "shift+tab", PANES, bind(pane_switching.next_pane, direction=-1),
               "Move to the previous pane"),
        Action("show_outline", "1", PANES, bind(pane_switching.show_tab, tab="outline"), "Show the file's outline",
               "outline", "tree"),
        Action("show_symbols", "2", PANES, bind(pane_switching.show_tab, tab="symbols"), "Show the project's symbols",
               "symbols", "tree"),
        Action("show_files", "3", PANES, bind(pane_switching.show_tab, tab="files"), "Show the files", "files", "tree"),
        Action("sort_by_use", "^", "tree", pane_switching.sort_by_use, "Sort the project's symbols by use, or by name"),
        Action("toggle_tree", "\\", PANES, pane_switching.toggle_tree, "Hide or show the tree"),
        Action("zoom", "z", PANES, pane_switching.zoom, "Zoom the pane, or restore it", "zoom", LISTS),
        Action("wrap", "Z", PANES, pane_switching.toggle_wrapping, "Wrap long lines, or stop wrapping them"),
        Action("escape", "escape", PANES, pane_switching.escape, "Return to the source; there, close the list"),
    ),
    "Changes and history": (
        Action("review", "R", PANES, opening.pick_change, "Review a change: uncommitted, staged, a commit or a range"),
        Action("next_hunk", ")", PANES, bind(stepping.next_hunk, direction=1), "Move to the next hunk", "hunk"),
        Action("previous_hunk", "(", PANES, bind(stepping.next_hunk, direction=-1), "Move to the previous hunk"),
        Action("next_change", ";", PANES, bind(stepping.next_symbol, direction=1), "Move to the next changed symbol",
               "symbol"),
        Action("previous_change", ",", PANES, bind(stepping.next_symbol, direction=-1),
               "Move to the previous changed symbol"),
        Action("show_changes", "4", PANES, pane_switching.show_changes, "Show the change's files and symbols", "tree",
               "source"),
        Action("history", "J", PANES, commits.history, "List the commits that changed this symbol"),
        Action("blame", "A", PANES, commits.toggle_blame, "Show or hide git blame"),
        Action("commit", "&", PANES, commits.show_commit, "Show the message of the commit, or the line's", "message"),
        Action("open_commit", "=", "source", commits.open_commit, "Review the commit that wrote this line", "commit"),
        Action("blame_parent", "<", "source", commits.blame_parent, "Blame this line as it was before that commit",
               "before"),
        Action("browse", "~", PANES, opening.pick_revision, "Browse the tree at a revision"),
        Action("leave", "u", PANES, opening.leave, "Return to the files on disk", "leave"),
        Action("copy_permalink", "ctrl+k", PANES, commits.copy_permalink, "Copy a permalink to this line"),
    ),
    "Tools": (
        Action("edit", "e", PANES, other_programs.edit, "Open $VISUAL or $EDITOR here", "edit", "source"),
        Action("copy_location", "y", PANES, other_programs.copy_location, "Copy the location"),
        Action("copy_name", "Y", PANES, other_programs.copy_name, "Copy the qualified name"),
        Action("copy_line", "ctrl+y", PANES, other_programs.copy_line, "Copy the line"),
        Action("bookmark", "m", PANES, bookmarks.toggle, "Bookmark the line, or remove its bookmark"),
        Action("bookmarks", "'", PANES, bookmarks.pick, "Go to a bookmark"),
        Action("build", "T", PANES, builds.pick_build, "Choose the build or the platform"),
        Action("status", "!", PANES, details.status, "Show the index and the skipped files"),
        Action("redraw", "ctrl+l", PANES, _redraw, "Redraw, and look for changed files now"),
        Action("cancel", "ctrl+c", f"{SCROLLS} {TYPING}", _cancel, "Cancel what is running, and the keys typed ahead"),
        Action("suspend", "ctrl+z", PANES, other_programs.suspend, "Suspend to the shell"),
        Action("palette", "ctrl+p", PANES, help_screen.palette, "Run a command by name"),
        Action("help", "? f1", PANES, help_screen.show_help, "Show all keys, and what the looks mean", "help"),
        Action("quit", "q", PANES, lambda s: s.terminal.stop(), "Quit", "quit"),
    ),
    "Prompts and boxes": (
        Action("accept", "enter", TYPING, prompts.accept, "Accept", "accept"),
        Action("dismiss", "escape", TYPING, prompts.dismiss, "Leave the prompt", "cancel"),
        Action("close", "escape q ? K enter space", "box", prompts.close, "Close the help or the peek", "close"),
        Action("search_box", "/", "box", prompts.search_box, "Search the help", "search"),
        Action("choose", "enter", "menu", prompts.choose_from_menu, "Do what is selected in the menu", "choose"),
        Action("close_menu", "escape q .", "menu", prompts.close, "Close the menu", "close"),
        Action("complete", "tab", "prompt", bind(prompts.complete, direction=1), "Complete", "complete"),
        Action("complete_previous", "shift+tab", "prompt", bind(prompts.complete, direction=-1), "Complete, backward"),
        Action("next_choice", "down ctrl+n", TYPING, bind(prompts.move, rows=1), "Next choice, or later history",
               "next", "picker"),
        Action("previous_choice", "up ctrl+p", TYPING, bind(prompts.move, rows=-1),
               "Previous choice, or earlier history", "previous"),
        Action("next_choices", "pagedown", "picker", bind(prompts.move, pages=1), "Next page of choices"),
        Action("previous_choices", "pageup", "picker", bind(prompts.move, pages=-1), "Previous page of choices"),
        Action("remove_choice", "ctrl+x", "picker", prompts.remove_choice, "Remove the selected bookmark", "remove"),
        Action("cursor_left", "left", TYPING, bind(prompts.edit, change=lambda f: f.move(-1)), "Cursor left"),
        Action("cursor_right", "right", TYPING, bind(prompts.edit, change=lambda f: f.move(1)), "Cursor right"),
        Action("cursor_start", "home ctrl+a", TYPING, bind(prompts.edit, change=lambda f: f.move(-MAX_INPUT)),
               "Cursor to the start"),
        Action("cursor_end", "end ctrl+e", TYPING, bind(prompts.edit, change=lambda f: f.move(MAX_INPUT)),
               "Cursor to the end"),
        Action("erase", "backspace", TYPING, bind(prompts.edit, change=lambda f: f.erase(".")), "Erase a character"),
        Action("erase_word", "ctrl+w", TYPING, bind(prompts.edit, change=lambda f: f.erase(r"[\w.]*\W*")),
               "Erase a word"),
        Action("erase_all", "ctrl+u", TYPING, bind(prompts.edit, change=lambda f: f.erase(".*")), "Erase to the start"),
        Action("delete", "delete", TYPING, bind(prompts.edit, change=InputField.delete), "Erase under the cursor"),
    ),
}
# fmt: on
