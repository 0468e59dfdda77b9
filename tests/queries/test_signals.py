"""A connected slot has its connections and its signals' emissions among its callers."""

SOURCE = """\
struct Bell : QObject { void ring() {} void hush() {} };
struct Door : QObject {
    void opened();
    void closed();
    void open() { emit opened(); }
    void wire(Bell *bell) {
        connect(this, SIGNAL(opened()), bell, SLOT(ring()));
        connect(this, &Door::closed,
                bell, &Bell::hush);
        QTimer::singleShot(5, bell, &Bell::hush);
        disconnect(this, &Door::opened, bell, &Bell::hush);
    }
};
"""


def test_callers_of_slots(open_tree):
    navigator = open_tree({"door.cpp": SOURCE})

    def callers(name):
        return sorted((row.line, row.doubt) for batch in navigator.callers(navigator.find(name)[0]) for row in batch)

    assert callers("ring") == [
        (5, "called through the signal Door::opened"),
        (7, "connected here to the signal opened"),
    ]
    assert callers("hush") == [(9, "connected here to the signal closed"), (10, "connected here to a signal")]
    assert callers("closed") == []
