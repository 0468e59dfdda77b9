"""Libraries whose macros are used in a tree that does not hold their headers."""

from tests.marks import check, check_c


def test_gtest_fixture_members():
    check("""
        class Db : public ::testing::Test { protected: int /*def:a*/size; void SetUp() override { /*ref:a*/size = 0; } };
        class Other : public ::testing::Test { protected: int /*def:b*/size; };
        TEST_F(Db, Grows) { EXPECT_EQ(/*ref:a*/size, 0) << /*ref:a*/size; EXPECT_THROW(/*ref:a*/size++, int); }
        TEST_P(Other, Grows) { ASSERT_TRUE(/*ref:b*/size); }
    """)


def test_gtest_statement_as_an_argument():
    check("""
        struct A { int /*def:a*/run() { return 0; } }; struct B { int run(); };
        TEST(Suite, Dies) { EXPECT_DEATH({ A /*def:l*/a; /*ref:l*/a./*ref:a*/run(); }, "x"); A b; EXPECT_NO_THROW(b./*ref:a*/run();); }
    """)


def test_gmock_methods():
    check("""
        struct Db { virtual int /*decl:a*/get(int) = 0; };
        struct Mock : Db { MOCK_METHOD(int, /*decl:b*/get, (int), (override)); };
        TEST(A, B) { Mock m; EXPECT_CALL(m, /*ref:b*/get(1)); m./*ref:b*/get(2); }
    """)


def test_catch2_test_cases():
    check("""
        struct A { int /*def:a*/v; }; struct B { int /*def:b*/v; };
        TEST_CASE("one", "[tag]") { A /*def:x*/x; SECTION("in") { REQUIRE(/*ref:x*/x./*ref:a*/v == 1); } }
        TEST_CASE("two") { B /*def:y*/x; GIVEN("a") { THEN("b") { CHECK(/*ref:y*/x./*ref:b*/v); } } }
    """)


def test_catch2_and_boost_fixtures():
    check("""
        struct /*def:f*/Fix { int /*def:a*/v; }; struct Other { int v; };
        TEST_CASE_METHOD(/*ref:f*/Fix, "one") { REQUIRE(/*ref:a*/v); }
        BOOST_AUTO_TEST_SUITE(all)
        BOOST_FIXTURE_TEST_CASE(two, /*ref:f*/Fix) { BOOST_CHECK(/*ref:a*/v); }
        BOOST_AUTO_TEST_SUITE_END()
    """)


def test_qt_connections():
    check("""
        class Q_WIDGETS_EXPORT /*def:w*/W : public QObject {
            Q_OBJECT
        public Q_SLOTS:
            void /*def:s*/refresh() {}
        signals:
            void /*decl:c*/changed(int);
        };
        struct Other { void refresh(); void changed(int); };
        void f(/*ref:w*/W *w) { QObject::connect(w, &/*ref:w*/W::/*ref:c*/changed, w, &/*ref:w*/W::/*ref:s*/refresh); emit w->/*ref:c*/changed(1); }
    """)


def test_qt_string_connections_and_properties():
    check("""
        class W : public QObject {
            Q_OBJECT
            Q_PROPERTY(int size READ /*listed:g*/size NOTIFY /*listed:c*/changed)
        public:
            int /*def:g*/size() const { return 0; }
            W() { connect(this, SIGNAL(/*ref:c*/changed(int)), this, SLOT(/*ref:s*/refresh())); }
        private slots:
            void /*def:s*/refresh() {}
        signals:
            void /*decl:c*/changed(int);
        };
    """)


def test_qt_names_as_ordinary_names():
    check("""
        struct Gen { void /*def:e*/emit(int) {} int /*def:s*/slots; int /*def:g*/signals; };
        int f(Gen g) { g./*ref:e*/emit(1); int /*def:f*/forever = g./*ref:s*/slots; return /*ref:f*/forever + g./*ref:g*/signals; }
    """)


def test_windows_calling_conventions_and_annotations():
    check_c("""
        typedef struct _CTX { int /*def:a*/v; } CTX, *PCTX; struct other { int v; };
        typedef BOOL (WINAPI */*def:t*/PFN)(_In_ PCTX);
        _Check_return_ __declspec(dllexport) BOOL WINAPI /*def:f*/Run(_In_ PCTX ctx, _Out_writes_(n) char *out, _In_opt_ /*ref:t*/PFN /*def:p*/fn)
        { return ctx->/*ref:a*/v + /*ref:p*/fn(ctx); }
        LRESULT CALLBACK Proc(IN PCTX c, OUT int *n OPTIONAL) { return /*ref:f*/Run(c, 0, 0) + c->/*ref:a*/v; }
    """)


def test_structured_exception_handling():
    check_c("""
        struct a { int /*def:a*/v; }; struct b { int v; }; int /*def:f*/filter(void) { return 1; }
        void g(struct a *p) {
            __try { struct a *q = p; q->/*ref:a*/v++; __leave; } __except (/*ref:f*/filter()) { p->/*ref:a*/v--; }
            __try { p->/*ref:a*/v++; } __finally { p->/*ref:a*/v--; }
        }
    """)


def test_com_methods():
    check("""
        struct Thing : IUnknown { STDMETHOD(/*decl:a*/Run)(int n); STDMETHOD_(ULONG, /*decl:b*/Count)(); };
        STDMETHODIMP Thing::/*def:a*/Run(int n) { return /*ref:b*/Count(); }
        STDMETHODIMP_(ULONG) Thing::/*def:b*/Count() { return /*ref:a*/Run(1); }
    """)


def test_mfc_message_map():
    check("""
        class Dlg : public CDialog { DECLARE_DYNAMIC(Dlg) afx_msg void /*decl:a*/OnPaint(); DECLARE_MESSAGE_MAP() int /*def:n*/n; };
        BEGIN_MESSAGE_MAP(Dlg, CDialog)
            ON_COMMAND(ID_GO, &Dlg::/*ref:a*/OnPaint)
        END_MESSAGE_MAP()
        void Dlg::/*def:a*/OnPaint() { /*ref:n*/n++; }
    """)


def test_unreal_reflection_macros():
    check("""
        UCLASS(Blueprintable, meta = (Name = "x"))
        class GAME_API /*def:c*/AHero : public AActor {
            GENERATED_BODY()
        public:
            UPROPERTY(EditAnywhere, Category = "Stats")
            float /*def:h*/Health;
            UFUNCTION(BlueprintCallable)
            void /*decl:f*/Heal();
        };
        void /*ref:c*/AHero::/*def:f*/Heal() { /*ref:h*/Health++; }
    """)


def test_thread_annotations_from_outside():
    check("""
        class Cache { Mutex /*def:m*/mu; int /*def:n*/n GUARDED_BY(/*listed:m*/mu); void /*decl:f*/Put() EXCLUSIVE_LOCKS_REQUIRED(/*listed:m*/mu); };
        void Cache::/*def:f*/Put() { /*ref:n*/n++; /*ref:m*/mu.Lock(); }
    """)


def test_cuda_kernels():
    check("""
        __global__ void /*def:k*/add(int */*def:p*/p) { __shared__ int /*def:s*/s[4]; /*ref:p*/p[0] = /*ref:s*/s[0]; }
        void run(int */*def:q*/q, int /*def:n*/n) { /*ref:k*/add<<</*ref:n*/n, 32>>>(/*ref:q*/q); }
    """)


def test_loop_macro_from_outside():
    check_c("""
        struct job { int /*def:v*/v; }; struct other { int v; };
        int f(void *all) {
            struct job */*def:j*/j;
            list_for_each_entry(/*ref:j*/j, all, link) { /*ref:j*/j->/*ref:v*/v++; }
            list_for_each_entry(/*ref:j*/j, all, link)
                /*ref:j*/j->/*ref:v*/v--;
        }
    """)


def test_glib_declarations():
    check_c("""
        G_BEGIN_DECLS
        typedef struct { int /*def:v*/v; } /*def:t*/Item; struct other { int v; };
        G_END_DECLS
        G_DEFINE_TYPE(Thing, thing, G_TYPE_OBJECT)
        static int /*def:f*/use(G_GNUC_UNUSED /*ref:t*/Item *i) { g_autofree /*ref:t*/Item *j = g_new0(/*ref:t*/Item, 1); return i->/*ref:v*/v + j->/*ref:v*/v; }
        int g(void) { return /*ref:f*/use(0); }
    """)


def test_qt_string_connection_names_a_method_of_the_object_before_it():
    check("""
        struct Bell : QObject { void /*def:a*/reset() {} void /*def:i*/ring(int) {} void /*def:s*/ring(const QString &, bool) {} };
        struct Door : QObject {
            void /*def:b*/reset() {}
            void /*decl:o*/opened(int);
            void wire(Bell *bell) {
                connect(this, SIGNAL(/*ref:o*/opened(int)), bell, SLOT(/*ref:a*/reset()));
                connect(this, SIGNAL(/*ref:o*/opened(int)), SLOT(/*ref:b*/reset()));
                connect(this, SIGNAL(/*ref:o*/opened(int)), bell, SLOT(/*ref:i*/ring(int)));
                QTimer::singleShot(5, bell, SLOT(/*ref:s*/ring(const QString &, bool)));
            }
        };
    """)


def test_unreal_super_and_this_class():
    check("""
        UCLASS() class GAME_API ALamp : public AActor { GENERATED_BODY() public: virtual void /*def:a*/Kindle() {} };
        UCLASS(Abstract) class GAME_API ATorch : public ALamp {
            GENERATED_BODY()
            UFUNCTION(BlueprintCallable, Category = "Fire")
            void /*decl:b*/Kindle() override;
        };
        void ATorch::/*def:b*/Kindle() { Super::/*call:a*/Kindle(); Bind(&ThisClass::/*ref:b*/Kindle); }
    """)


def test_openmp_clauses_use_variables():
    check_c("""
        int /*def:g*/shared;
        #pragma omp threadprivate(/*ref:g*/shared)
        double sum(double */*def:v*/v, int /*def:n*/n, int /*def:d*/dynamic) {
            double /*def:t*/total = 0, /*def:m*/max = 0;
        #pragma omp parallel for shared(/*ref:v*/v) reduction(max : /*ref:t*/total) schedule(dynamic, /*ref:n*/n) \\
                map(to : /*ref:v*/v[0:/*ref:n*/n]) if (parallel : /*ref:n*/n > 9) default(none)
            for (int /*def:i*/i = 0; /*ref:i*/i < 9; /*ref:i*/i++)
        #pragma omp task firstprivate(/*ref:i*/i)
                /*ref:t*/total += /*ref:i*/i;
        #pragma omp flush(/*ref:m*/max)
        }
    """)


def test_explicit_object_parameter_is_no_argument():
    check("""
        struct S {
            int /*def:v*/v;
            int /*def:a*/get(this S &self, int n) { return self./*ref:v*/v; }
            int /*def:b*/get(this const S &self, int n) { return 0; }
            int /*def:c*/get(this auto &&self) { return 0; }
        };
        int f(S s, const S c) { return s./*ref:a*/get(1) + c./*ref:b*/get(1) + c./*ref:c*/get(); }
    """)
