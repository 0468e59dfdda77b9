"""What shows when a list is narrowed to writes. Each line states its own answer in its comment."""

import re

import pytest

from xnav.model.rows import as_mutation

CPP = """
#include <tinybox/map.hpp>
struct Tally { int hits; int bins[4]; void bump(); int total() const; };
void fill(int *out); void show(const int *in); void grow(Tally &); void look(const Tally &);
struct Wrap { Wrap(Tally &); }; struct Copy { Copy(Tally); };
template <class T> void relay(T &&);
struct Shelf {
  std::vector<int> v; Tally t; int n; int a[8]; int *p; std::map<int, Tally> m; tinybox::map<int, int> o;
  std::optional<Tally> maybe; std::unique_ptr<Tally> own; std::string s;
  void all(int i) {
    v[i] = 1;                                    // v changes
    v.at(i)++;                                   // v changes
    v.back() += 2;                               // v changes
    *v.begin() = 0;                              // v changes
    i = v[i] + v.front() + v.size();             // v reads
    std::sort(v.begin(), v.end());               // v changes
    std::fill(v.begin() + 1, v.end(), 0);        // v changes
    std::copy(a, a + 2, v.begin());              // v changes, a reads
    i = std::count(v.begin(), v.end(), 1);       // v reads
    for (auto &each : v) each = 0;               // v may
    for (const auto &each : v) i += each;        // v reads
    for (int each : v) i += each;                // v reads
    auto taken = std::move(v);                   // v changes
    std::swap(v, taken);                         // v changes
    fill(v.data());                              // v changes
    show(v.data());                              // v reads
    ++t.hits;                                    // t changes
    t.bins[i] = 1;                               // t changes
    fill(&t.hits);                               // t changes
    show(&t.hits);                               // t reads
    fill(t.bins);                                // t changes
    i = t.hits + t.total();                      // t reads
    grow(t);                                     // t changes
    look(t);                                     // t reads
    Wrap wrap(t);                                // t changes
    Copy copy(t);                                // t reads
    Tally &alias = t;                            // t may
    const Tally &view = t;                       // t reads
    relay(t);                                    // t may
    from_nowhere(t);                             // t may
    fill(&n);                                    // n changes
    show(&n);                                    // n reads
    p = &n;                                      // n may
    sscanf("1", "%d", &n);                       // n may
    i = std::max(n, i);                          // n reads
    a[i] = 1;                                    // a changes
    memset(a, 0, sizeof i);                      // a changes
    memcpy(p, a, 4);                             // a reads, p reads
    p[i] = 1;                                    // p reads
    *p = 1;                                      // p reads
    m[i].hits = 1;                               // m changes
    m.at(i).bump();                              // m changes
    i = m.at(i).hits;                            // m reads
    m.find(i)->second.hits = 1;                  // m changes
    for (auto &[key, value] : m) value.bump();   // m may
    o.erase(i);                                  // o may
    o[i] = 1;                                    // o may
    maybe->hits = 1;                             // maybe changes
    own->hits = 1;                               // own reads
    own.reset();                                 // own changes
    std::getline(std::cin, s);                   // s changes
    i = strlen(s.c_str());                       // s reads
  }
  int peek() const { return o.size() + from_nowhere(t); }  // o reads, t reads
};
"""

C = """
struct stats { int hits; char name[8]; char *text; };
struct stats all[4], one, *current;
void fill(char *out); void show(const char *in); void copy(struct stats);
#define BUMP(s) do { if (s.hits < 9) s.hits++; } while (0)
void run(int i) {
  all[i].hits = 1;            // all changes
  one.name[0] = 0;            // one changes, name changes
  one.text[0] = 0;            // one reads, text reads
  current->hits++;            // current reads
  fill(current->name);        // name changes
  show(current->name);        // name reads
  fill(current->text);        // text reads
  copy(one);                  // one reads
  BUMP(one);                  // one changes
  from_nowhere(one.hits);     // one reads, hits reads
  from_nowhere(&one.hits);    // one may, hits may
  current = &all[i];          // all may
}
"""


def verdict(rows):
    rows = [row for row in map(as_mutation, rows) if row.role in ("write", "mutate")]
    return "changes" if any(row.exact for row in rows) else "may" if rows else "reads"


@pytest.mark.parametrize(("path", "source"), [("shelf.cpp", CPP), ("stats.c", C)])
def test_each_use_changes_its_object_or_may_or_only_reads_it(open_tree, path, source):
    navigator = open_tree({path: source})
    wanted, found = {}, {}
    for number, line in enumerate(navigator.lines(path), 1):
        for name, word in re.findall(r"(\w+) (changes|may|reads)", line.partition("//")[2]):
            uses = [row for rows in navigator.references(navigator.find(name)[0]) for row in rows if row.line == number]
            assert uses, line
            assert all(row.exact for row in uses), line
            assert word == "reads" or all(row.role != "read" for row in uses), line
            key = name, line.partition("//")[0].strip()
            wanted[key], found[key] = word, verdict(uses)
    assert found == wanted


def positions(navigator, field):
    rows = (row for batch in navigator.positional_writes(navigator.find(field)[0]) for row in batch)
    return [(row.line, row.name, row.exact) for row in rows]


def test_braces_set_fields_by_position(open_tree):
    source = """struct Reach { int near; int far; };
        struct Lamp { Reach reach; int watts; };
        void take(Reach);
        Reach unit() { return {0, 1}; }
        Lamp lamps[] = {{{2, 3}, 4}, {5, 6, 7}};
        void more() { take({8, 9}); take({.near = 1, .far = 2}); take({10}); }"""
    navigator = open_tree({"reach.cpp": source})
    assert positions(navigator, "Reach::far") == [(4, "1", True), (5, "3", True), (6, "9", True)]
    assert positions(navigator, "Lamp::watts") == [(5, "4", True), (5, "6", False)]


def test_braces_set_fields_by_position_in_c(open_tree):
    header = "typedef struct { const char *name; int flags; } option;"
    source = '#include "option.h"\nstatic option table[] = {{"a", 1},\n{"b", 2}};'
    navigator = open_tree({"option.h": header, "table.c": source})
    assert positions(navigator, "flags") == [(2, "1", True), (3, "2", True)]
