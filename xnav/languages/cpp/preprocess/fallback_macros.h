// Macros of compilers, system headers and common frameworks, for trees that use them without holding their headers.
// Each says only what a navigator needs: the shape of a use, and what its arguments name.

#define __attribute__(x)
#define __attribute(x)
#define __declspec(x)
#define __pragma(x)
#define _Pragma(x)
#define _Alignas(x)
#define alignas(x)
#define __extension__
#define __restrict
#define __restrict__
#define __inline inline
#define __inline__ inline
#define __forceinline inline
#define __volatile__ volatile
#define __const const
#define __signed__ signed
#define __thread
#define _Thread_local
#define _Noreturn
#define _Complex
#define _Nullable
#define _Nonnull
#define __cdecl
#define __stdcall
#define __fastcall
#define WINAPI
#define CALLBACK
#define APIENTRY
#define __auto_type auto
#define __int64 long long
#define __BEGIN_DECLS
#define __END_DECLS
#define __THROW
#define __P(parameters) parameters
#define _Atomic(type) type
#define offsetof(type, member) ((unsigned long)&((type *)0)->member)
#define __builtin_offsetof(type, member) ((unsigned long)&((type *)0)->member)
#define __builtin_types_compatible_p(one, other) (sizeof((one *)0) == sizeof((other *)0))
#define va_arg(list, type) (*(type *)(list))
#define __builtin_va_arg(list, type) (*(type *)(list))

#define Q_OBJECT
#define Q_GADGET
#define Q_PROPERTY(...)
#define Q_ENUM(x)
#define Q_ENUMS(x)
#define Q_FLAG(x)
#define Q_INTERFACES(x)
#define Q_DISABLE_COPY(x)
#define Q_DECLARE_METATYPE(...)
#define Q_DECLARE_FLAGS(flags, values) typedef QFlags<values> flags;
#define Q_DECLARE_OPERATORS_FOR_FLAGS(x)
#define Q_DECLARE_TR_FUNCTIONS(x)
#define Q_DECLARE_PRIVATE(x)
#define Q_DECLARE_PUBLIC(x)
#define Q_D(owner) owner##Private *const d = 0
#define Q_Q(owner) owner *const q = 0
#define Q_INVOKABLE
#define Q_SIGNALS public
#define Q_SLOTS
#define Q_EMIT
#define Q_DECL_OVERRIDE override
#define Q_FOREACH(item, items) for (item : items)
#define QT_BEGIN_NAMESPACE
#define QT_END_NAMESPACE
#define signals public
#define slots
#define emit
#define foreach(item, items) for (item : items)
#define forever for (;;)
#define BOOST_FOREACH(item, items) for (item : items)

#define UCLASS(...)
#define USTRUCT(...)
#define UENUM(...)
#define UINTERFACE(...)
#define UFUNCTION(...)
#define UPROPERTY(...)
#define UPARAM(...)
#define UMETA(...)

#define TEST(suite, name) void suite##_##name##_Test()
#define TEST_F(fixture, name) \
    struct fixture##_##name##_Test : fixture { void TestBody() override; }; \
    void fixture##_##name##_Test::TestBody()
#define TEST_P(fixture, name) TEST_F(fixture, name)
#define TYPED_TEST(fixture, name) TEST_F(fixture, name)
#define TYPED_TEST_P(fixture, name) TEST_F(fixture, name)
#define MATCHER(name, description) bool name()
#define MATCHER_P(name, a, description) template <class A> bool name(A a)
#define MATCHER_P2(name, a, b, description) template <class A, class B> bool name(A a, B b)
#define EXPECT_CALL(mock, call) (mock).call
#define ON_CALL(mock, call) (mock).call

#define TEST_CASE(...) void test_case()
#define SCENARIO(...) void scenario()
#define TEST_CASE_METHOD(fixture, ...) TEST_F(fixture, case)
#define TEST_CASE_FIXTURE(fixture, ...) TEST_F(fixture, case)
#define SCENARIO_METHOD(fixture, ...) TEST_F(fixture, scenario)
#define TEST_CASE_TEMPLATE(...) void test_case()
#define TEST_CASE_TEMPLATE_DEFINE(...) void test_case()
#define SCENARIO_TEMPLATE(...) void scenario()
#define TEMPLATE_TEST_CASE(...) void test_case()
#define TEMPLATE_TEST_CASE_SIG(...) void test_case()
#define TEMPLATE_LIST_TEST_CASE(...) void test_case()
#define TEMPLATE_PRODUCT_TEST_CASE(...) void test_case()
#define TEMPLATE_TEST_CASE_METHOD(fixture, ...) TEST_F(fixture, case)
#define TEST_SUITE(...) namespace
#define CATCH_TEST_CASE(...) void test_case()
#define CATCH_SCENARIO(...) void scenario()
#define CATCH_TEST_CASE_METHOD(fixture, ...) TEST_F(fixture, case)
#define CATCH_TEMPLATE_TEST_CASE(...) void test_case()
#define DOCTEST_TEST_CASE(...) void test_case()
#define DOCTEST_SCENARIO(...) void scenario()
#define DOCTEST_TEST_CASE_FIXTURE(fixture, ...) TEST_F(fixture, case)
#define DOCTEST_TEST_CASE_TEMPLATE(...) void test_case()
#define DOCTEST_TEST_SUITE(...) namespace
#define SECTION(...) if ((__VA_ARGS__))
#define SUBCASE(...) if ((__VA_ARGS__))
#define GIVEN(text) if (text)
#define WHEN(text) if (text)
#define THEN(text) if (text)
#define AND_WHEN(text) if (text)
#define AND_THEN(text) if (text)
#define BOOST_AUTO_TEST_SUITE(name) namespace name {
#define BOOST_AUTO_TEST_SUITE_END() }
#define BOOST_AUTO_TEST_CASE(name, ...) void name##_case()
#define BOOST_AUTO_TEST_CASE_TEMPLATE(name, ...) void name##_case()
#define BOOST_FIXTURE_TEST_SUITE(name, fixture) namespace name {
#define BOOST_FIXTURE_TEST_CASE(name, fixture) TEST_F(fixture, name)

#define _In_
#define _In_opt_
#define _In_z_
#define _In_reads_(x)
#define _In_reads_bytes_(x)
#define _Out_
#define _Out_opt_
#define _Out_writes_(x)
#define _Out_writes_bytes_(x)
#define _Outptr_
#define _Inout_
#define _Inout_opt_
#define _Check_return_
#define _Success_(x)
#define _Use_decl_annotations_
#define STDMETHODCALLTYPE
#define STDMETHOD(name) virtual HRESULT name
#define STDMETHOD_(result, name) virtual result name
#define STDMETHODIMP HRESULT
#define STDMETHODIMP_(result) result

#define __global__
#define __device__
#define __host__
#define __shared__
#define __constant__
#define __managed__
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __align__(bytes)

#define G_BEGIN_DECLS
#define G_END_DECLS
#define G_GNUC_UNUSED
#define g_autofree
#define g_autoptr(type) type *

#define __XNAV_EACH(item, first, link) for (item = (first); item; (item)->link)
#define LIST_FOREACH(item, head, link) __XNAV_EACH(item, head, link)
#define SLIST_FOREACH(item, head, link) __XNAV_EACH(item, head, link)
#define STAILQ_FOREACH(item, head, link) __XNAV_EACH(item, head, link)
#define TAILQ_FOREACH(item, head, link) __XNAV_EACH(item, head, link)

// These say more than the frameworks' own definitions, and so count even where those are in the tree.
#pragma preferred

#define SIGNAL(signature) __xnav_method(this->signature)
#define SLOT(signature) __xnav_method(this->signature)

// Unreal's header tool declares a class's base as `Super`, and the class itself as `ThisClass`.
#define GENERATED_BODY(...) using __xnav_generated::Super; using __xnav_generated::ThisClass;
#define GENERATED_UCLASS_BODY(...) public: GENERATED_BODY()
#define GENERATED_USTRUCT_BODY(...) GENERATED_BODY()

#define MOCK_METHOD(result, name, parameters, ...) result name parameters
#define MOCK_METHOD0(name, ...) __typeof__(__VA_ARGS__) name
#define MOCK_METHOD1(name, ...) __typeof__(__VA_ARGS__) name
#define MOCK_METHOD2(name, ...) __typeof__(__VA_ARGS__) name
#define MOCK_METHOD3(name, ...) __typeof__(__VA_ARGS__) name
#define MOCK_METHOD4(name, ...) __typeof__(__VA_ARGS__) name
#define MOCK_METHOD0_T(name, ...) __typeof__(__VA_ARGS__) name
#define MOCK_METHOD1_T(name, ...) __typeof__(__VA_ARGS__) name
#define MOCK_METHOD2_T(name, ...) __typeof__(__VA_ARGS__) name
#define MOCK_METHOD3_T(name, ...) __typeof__(__VA_ARGS__) name
#define MOCK_METHOD4_T(name, ...) __typeof__(__VA_ARGS__) name
#define MOCK_CONST_METHOD0(name, ...) __typeof__(__VA_ARGS__) name
#define MOCK_CONST_METHOD1(name, ...) __typeof__(__VA_ARGS__) name
#define MOCK_CONST_METHOD2(name, ...) __typeof__(__VA_ARGS__) name
#define MOCK_CONST_METHOD3(name, ...) __typeof__(__VA_ARGS__) name
#define MOCK_CONST_METHOD4(name, ...) __typeof__(__VA_ARGS__) name
#define MOCK_CONST_METHOD0_T(name, ...) __typeof__(__VA_ARGS__) name
#define MOCK_CONST_METHOD1_T(name, ...) __typeof__(__VA_ARGS__) name
#define MOCK_CONST_METHOD2_T(name, ...) __typeof__(__VA_ARGS__) name
#define MOCK_CONST_METHOD3_T(name, ...) __typeof__(__VA_ARGS__) name
#define MOCK_CONST_METHOD4_T(name, ...) __typeof__(__VA_ARGS__) name
