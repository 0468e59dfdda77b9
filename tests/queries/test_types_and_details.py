import pytest

from xnav.model import Location

TYPES = """\
struct Door { int hinge; union { int a; int b; }; Door(); void open(); };
struct Gate : Door { int width; int bar; };
typedef struct Door door_t;
typedef unsigned count_t;
template <class T> struct Box { T item; };
Door *make();
void use(door_t **alias, count_t count, std::unique_ptr<Gate> owned, Box<Gate> box, int plain) {
  const auto &made = make();
  box.item;
}
"""


@pytest.mark.parametrize(
    ("line", "word", "expected"),
    [
        (7, "alias", "Door door_t"),
        (7, "count,", "count_t"),
        (7, "owned", "Gate"),
        (7, "box", "Box Gate"),
        (7, "plain", ""),
        (8, "auto", "Door"),
        (8, "made", "Door"),
        (8, "make", "Door"),
        (9, "item", "Gate"),
    ],
)
def test_type(open_tree, line, word, expected):
    place = Location("a.cpp", line, TYPES.split("\n")[line - 1].index(word) + 1)
    assert [each.name for each in open_tree({"a.cpp": TYPES}).types_at(place)] == expected.split()


def test_members_with_inherited_ones(open_tree):
    navigator = open_tree({"a.cpp": TYPES})

    def members(name):
        return " ".join(row.name for row in navigator.class_members(navigator.find(name)[0], inherited=True))

    assert members("Gate") == "width bar hinge a b open"
    assert members("door_t") == "hinge a b Door open"


def test_enumerator_is_given_a_value_only_if_it_is_certain(open_tree):
    source = """
        #define BIT(n) (1 << (n))
        enum class Other { FAR = 7 };
        enum { A, B, C = BIT(4) | B, D, /* = 9 */ E = -2, F = 'a', G = (int)Other::FAR, H = ~0u,
          I = sizeof(long), J, K = 1,
        #ifdef MORE
          L,
        #endif
          M, N = N };
    """
    navigator = open_tree({"a.cpp": source})
    values = [navigator.info(navigator.find(name)[0]).value for name in "ABCDEFGHIJKMN"]
    assert values == [0, 1, 17, 18, -2, 97, 7, 0xFFFFFFFF, None, None, 1, None, None]


def test_annotations_and_a_comment_from_the_base(open_tree):
    source = """
        #define GUARDED_BY(x)
        #define REQUIRES(x)
        struct Base {
          // Hands over what waits.
          virtual BOOL drain();
        };
        struct Queue : Base {
          int mutex;
          DWORD depth GUARDED_BY(mutex) = MOST;
          [[nodiscard]] BOOL drain() override REQUIRES(mutex);
        };
        BOOL Queue::drain() { return YES; }
    """
    navigator = open_tree({"a.cpp": source})
    assert navigator.info(navigator.find("depth")[0]).annotations == ("GUARDED_BY(mutex)",)
    about = navigator.info(navigator.find("Queue::drain")[0])
    assert about.annotations == ("[[nodiscard]]", "REQUIRES(mutex)")
    assert (about.doc, about.doc_from) == ("Hands over what waits.", "Base::drain")
